from datetime import timedelta
from io import StringIO

from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from core.keys import revoke_key
from core.models import ApiKey


def test_create_key_prints_a_working_key_that_is_stored_only_as_a_hash(db):
    out = StringIO()
    call_command("create_key", "--tenant", "new shop", "--role", "agent", stdout=out)
    secret = out.getvalue().splitlines()[-1]
    response = Client().get("/api/v1/status", headers={"Authorization": f"Bearer {secret}"})
    assert response.json() == {"pending": 0, "failed": 0}
    assert secret not in str(ApiKey.objects.values().get())


def test_a_missing_or_unknown_key_gets_a_problem_document(db):
    for headers in ({}, {"Authorization": "Bearer kb_wrong"}):
        response = Client().get("/api/v1/status", headers=headers)
        assert response.status_code == response.json()["status"] == 401
        assert response["Content-Type"] == "application/problem+json"
        assert response["WWW-Authenticate"] == "Bearer"


def test_a_revoked_key_stops_on_the_next_request(api, system):
    assert api.get("/status").status_code == 200
    revoke_key(actor=system, key_id=api.key.id)
    assert api.get("/status").json()["detail"] == "The API key was revoked."


def test_an_expired_key_is_refused(api):
    ApiKey.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert api.get("/status").json()["detail"] == "The API key has expired."


def test_a_rate_limit_applies_once_the_tenant_sets_it(api, tenant):
    tenant.requests_per_minute = 2
    tenant.save()
    # Five requests put at least three in one minute, wherever the clock stands.
    responses = [api.get("/status") for _ in range(5)]
    assert responses[0].status_code == 200
    refused = next(response for response in responses if response.status_code == 429)
    assert 0 < int(refused["Retry-After"]) <= 60
