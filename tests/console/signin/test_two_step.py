import io
import time
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.isolation import tenant_transaction
from core.models import SecondStep
from core.staff import reset_password, update_staff
from tests.compliance.officer import places_holding
from tests.console.conftest import PASSWORD
from tests.console.html_forms import form_with
from tests.console.signin.conftest import who_is
from tests.console.signin.phone import Phone, give, halfway, set_up, text_of
from tests.console.support.shop import words

ACCOUNT, SET_UP, RULES = "/admin/account/", "/admin/account/two-step/", "/admin/staff/sign-in/"


@pytest.fixture
def sam(console_for):
    return console_for("Support", username="sam")


@pytest.fixture
def admin(console_for):
    return console_for("Tenant admin", username="tom")


def press(console, page, action, **fields):
    answer = form_with(console.get(page), action=action).send(console, **fields)
    return console.get(answer.url) if answer.status_code == 302 else answer


def test_the_password_alone_opens_nothing_and_a_code_works_once(sam):
    phone = set_up(sam)
    client = halfway("sam", "/admin/login/?next=/admin/account/")
    assert client.answer.url == "/admin/login/code/"
    assert not who_is(client)
    for refused in (phone.used, phone.code(5), "１２３ é", "12\0"):
        assert give(client, refused).status_code == 200
    code = phone.code(1)
    assert give(client, f" {code[:3]} {code[3:]}").url == ACCOUNT
    assert who_is(client) == sam.user
    assert "has been used" in give(halfway("sam"), code).text


def test_setting_up_needs_the_password_and_a_right_code_and_ends_other_sessions(sam):
    elsewhere = halfway("sam")
    page = sam.get(SET_UP)
    key = text_of(page, "key")
    phone = Phone(key)
    wrong_password = form_with(page).send(sam, code=phone.code(), password="guess")
    wrong_code = form_with(page).send(sam, code=phone.code(9), password=PASSWORD)
    assert "not your password" in wrong_password.text and "not the code" in wrong_code.text
    assert text_of(wrong_code, "key") == text_of(sam.get(SET_UP), "key") == key
    assert who_is(elsewhere) and who_is(halfway("sam"))

    form, code = form_with(wrong_code), phone.code()
    first, second = (form.send(sam, code=code, password=PASSWORD) for _ in range(2))
    codes = text_of(first, "secret").split()
    assert len(set(codes)) == 10 and second.text == first.text
    assert who_is(sam) and not who_is(elsewhere)
    assert places_holding(key.replace(" ", ""), codes[0], codes[0].replace("-", "")) == set()


def test_a_recovery_code_works_once_and_new_ones_replace_the_rest(sam, console_for):
    first, second, *_ = set_up(sam).recovery
    foreign = set_up(console_for("Support")).recovery[0]
    client = halfway("sam")
    assert "have 9 left" in client.get(give(client, first.upper().replace("-", " ")).url).text
    assert "not your password" in press(sam, ACCOUNT, "renew", password="guess").text
    fresh = text_of(press(sam, ACCOUNT, "renew", password=PASSWORD), "secret").split()
    client = halfway("sam")
    assert {give(client, code).status_code for code in (first, second, foreign)} == {200}
    assert give(client, fresh[0]).status_code == 302


def test_wrong_codes_lock_the_app_for_longer_each_time_but_not_the_recovery_codes(sam, tenant):
    phone = set_up(sam)
    for minutes in (15, 30):
        with tenant_transaction(tenant.id):
            SecondStep.objects.update(locked_until=timezone.now() - timedelta(seconds=1))
        for _ in range(5):
            give(halfway("sam"), phone.code(9))
        assert f"wait {minutes} minutes" in give(halfway("sam"), phone.code(1)).text
    assert give(halfway("sam"), phone.recovery[0]).status_code == 302
    assert give(halfway("sam"), phone.code(1)).status_code == 302


@pytest.mark.parametrize("meanwhile", ["new password", "switched off", "an hour"])
def test_a_sign_in_left_halfway_goes_stale(sam, system, monkeypatch, meanwhile):
    phone, client = set_up(sam), halfway("sam")
    if meanwhile == "new password":
        reset_password(actor=system, user_id=sam.user.id)
    elif meanwhile == "switched off":
        update_staff(actor=system, user_id=sam.user.id, name="", roles=[], is_active=False)
    else:
        later = time.time() + 3600
        monkeypatch.setattr(time, "time", lambda: later)
    assert give(client, phone.recovery[0]).url.startswith("/admin/login/?")
    assert not who_is(client)


def test_a_new_password_does_not_remove_the_second_step(sam, system):
    set_up(sam)
    assert not who_is(halfway("sam", password=reset_password(actor=system, user_id=sam.user.id)))


def test_a_new_phone_replaces_the_old_and_turning_off_needs_the_password(sam):
    old, new = set_up(sam), set_up(sam)
    client = halfway("sam")
    assert {give(client, code).status_code for code in (old.code(1), old.recovery[0])} == {200}
    assert give(client, new.code(1)).status_code == 302
    assert "not your password" in press(sam, ACCOUNT, "turn_off", password="").text
    press(sam, ACCOUNT, "turn_off", password=PASSWORD)
    assert who_is(halfway("sam"))


def test_only_another_admin_of_the_tenant_or_the_operator_resets_it(sam, admin, console_for):
    set_up(sam), set_up(admin)
    page, reset = f"/admin/staff/{sam.user.id}/", {"action": "reset_two_step"}
    for other in (sam, console_for("Tenant admin", tenant="rival")):
        other.post(page, reset)
    admin.post(f"/admin/staff/{admin.user.id}/", reset)
    assert not who_is(halfway("sam")) and not who_is(halfway("tom"))

    press(admin, page, "reset_two_step")
    assert not who_is(sam) and who_is(halfway("sam"))
    assert "tom Reset an account's two-step sign-in sam" in words(admin.get("/admin/audit/"))
    call_command("reset_two_step", "tom", stdout=io.StringIO())
    assert who_is(halfway("tom"))
    with pytest.raises(CommandError, match="not set up"):
        call_command("reset_two_step", "tom")


def test_a_tenant_that_requires_it_lets_nobody_past_without(sam, admin, console_for):
    assert "your own account first" in press(admin, RULES, "require").text
    set_up(admin)
    assert "1 account has only a password" in press(admin, RULES, "require").text
    for page in ("/admin/", "/admin/customers/", "/admin/password_change/", "/admin/search/"):
        assert sam.get(page).url == sam.post(page).url == SET_UP
    assert sam.get("/admin/", headers={"HX-Request": "true"}).status_code == 403
    assert who_is(console_for("Support", tenant="rival"))
    leaving = halfway("sam")
    assert leaving.post("/admin/logout/").url == "/admin/login/"

    set_up(sam)
    sam.post(ACCOUNT, {"action": "turn_off", "password": PASSWORD})
    assert "requires two-step" in sam.get(ACCOUNT).text and who_is(sam)
    press(admin, f"/admin/staff/{sam.user.id}/", "reset_two_step")
    again = halfway("sam")
    assert again.get("/admin/").url == SET_UP
    press(admin, RULES, "waive")
    assert who_is(again)


def test_all_records_shows_no_key_and_no_hash_of_a_code(admin, tenant):
    set_up(admin)
    with tenant_transaction(tenant.id):
        step = SecondStep.objects.get()
    page = admin.get(f"/admin/core/secondstep/{step.id}/change/").text
    assert "Last timecode" in page
    assert step.recovery_digests[0] not in page and bytes(step.sealed_secret).decode() not in page
