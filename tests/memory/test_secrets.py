import pytest

from memory.secrets import MARKER, redact

KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
SECRETS = [
    ("My portal password is {}, and please write to me in French.", "not-a-real-pass-42"),
    ("my password is {}", "swordfish"),
    ("The password for the guest wifi is {}.", "Tulip88!x"),
    ("I changed my password to {} last night", "gr33nDoor"),
    ('my password is "{}" ok', "two plain words"),
    ("user: amy\npassword: {}\nthanks", "opensesame"),
    ("log in with password {} please", "hunter22"),
    ('{{"password": "{}"}}', "letmein"),
    ("DB_PASSWORD={}", "s3cr3t"),
    ("Mein Passwort ist {}.", "Sonne2020"),
    ("my seed phrase is {}", "apple river stone window candle tiger"),
    ("postgres://app:{}@db.internal/shop", "p@ss"),
    ("use {} for now", "sk-" + "a1B2" * 8),
    ("it is {}", "ghp_" + "x9" * 18),
    ("Authorization: Bearer {}", "abc123def456ghi789"),
    ("the api key is {}", "9f8e7d6c5b4a"),
    ("here: {} bye", f"-----BEGIN PRIVATE KEY-----\n{KEY_BODY}\n-----END PRIVATE KEY-----"),
    ("here: {}\nbye now", f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}"),
    ("card {} please", "4111 1111 1111 1111"),
    ("pay with {}.", "5555-5555-5555-4444"),
    ("amex {}", "378282246310005"),
    ("access_token={} ok", "a1" * 300),
    ("cvv {}", "123"),
    ("My PIN is {}.", "4821"),
    ("the verification code you sent is {}", "482 913"),
    ("Use this card for the booking: {}", "4111 1111 1111 1111"),
    ("my password is {}", "P@ssw0rd.1"),
    ("my password is {}", "butterfly"),
    ("password: {}", "Winter(2024)"),
    ("**Password:** {}", "hunter2"),
    ('{{"newPassword":"{}"}}', "hunter22"),
    ("{} is my pin", "4821"),
    ("mon mot de passe c'est {}", "Soleil#77"),
    ("我的密码是{}", "qian8823"),
]
HARMLESS = [
    "my password is not working",
    "My password is wrong, can you reset it?",
    "I forgot my password and the reset link is expired",
    "The password must be 12 characters",
    "I need a password to continue with the form",
    "My order number is 4111111111111111",
    "Order 1234567890123456 has not arrived",
    "Call me on +44 7700 900123 or 020 7946 0958",
    "The secret is patience.",
    "The token limit is 4096.",
    "Pin the version to keep builds stable",
    "password = request.POST['password']",
    "The error code is 5021",
    "spaniel",
    "4482913",
    "Dog: Biscuit",
    "Pet 0: Rex",
    "Hi I'm Mr Tan, my phone number is 91234567",
    "I want the tan jacket, order number is 4482913",
    "12 MG Road, Bengaluru, PIN 560001",
    "I forgot my password and my name is Sarah",
    "Your password must be 8-20 characters",
    "the IMEI is 490154203237518",
    "tracking number 9400 1118 9922 3197 4284 90",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_only_the_secret_is_removed(template, secret):
    redacted = redact(template.format(secret))
    assert redacted == template.format(MARKER)
    assert redact(redacted) == redacted


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_and_other_numbers_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("What is your password?", "Tr0ub4dor&3"),
        ("Please confirm your PIN.", "7302"),
        ("What's the six-digit code we texted you?", "901 244"),
        ("¿Cuál es su contraseña?", "girasol"),
        ("Wie lautet Ihre PIN?", "5518"),
    ],
)
def test_an_answer_is_read_with_its_question(asked, answer):
    assert redact(answer, asked=asked) == MARKER
    assert redact("5518", asked="Is there a gate code for the driver?") == "5518"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("my IBAN is DE89 3704 0044 0532 0130 00", f"my IBAN is {MARKER}30 00"),
        ("ssn 536-90-4399", f"ssn {MARKER}4399"),
    ],
)
def test_a_bank_or_national_number_keeps_its_last_digits(text, left):
    assert redact(text) == left


@pytest.mark.parametrize(
    "template",
    [
        "<login><user>svc</user><password>{}</password></login>",
        "my compose file says MYSQL_ROOT_PASSWORD: {} and it is refused",
        '{{"sent": true, "verification_code": "{}"}}',
        "I moved house last month. My password is {}",
    ],
)
def test_a_secret_goes_whatever_surrounds_it(template):
    assert redact(template.format("heron-ladder-58")) == template.format(MARKER)
