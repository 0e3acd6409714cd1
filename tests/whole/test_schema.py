"""Schemathesis over every operation. SCHEMA_EXAMPLES sets how many inputs each one gets."""

import os

import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.whole.conftest import SEED, openapi

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "5"))


def test_no_input_causes_a_500_or_an_answer_outside_the_schema(api, ids, run_jobs, subtests):
    schema = schemathesis.openapi.from_dict(openapi())
    schema.app = get_wsgi_application()
    operations = [result.ok() for result in schema.get_all_operations()]
    # What removes things goes last, so that the rest meets real rows.
    operations.sort(key=lambda operation: operation.method == "delete")
    for operation in operations:
        with subtests.test(operation.label):
            exercise(operation, api.secret, ids.get(operation.path[8:].split("/{")[0]))
    run_jobs(retries=True)
    errors = [job["error"] for job in api.get("/jobs").json()["results"]]
    assert not [error for error in errors if error and error.startswith("Unexpected")]
    assert api.get("/status").json()["pending"] == 0


def exercise(operation, secret, real_id):
    valid = operation.as_strategy()
    invalid = operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(valid | invalid if operation.body else valid)
    def run(case):
        aim_at_real_rows(case, real_id)
        case.call_and_validate(headers={"Authorization": f"Bearer {secret}"}, checks=CHECKS)

    run()


def aim_at_real_rows(case, real_id):
    """Random ids find nothing, and the code behind the look-up would never run."""
    real = {"id": str(real_id), "number": 1, "position": 0} if real_id else {}
    for name in real.keys() & case.path_parameters.keys():
        case.path_parameters[name] = real[name]
    for fields in (case.body, case.query):
        subject = fields.get("subject") if isinstance(fields, dict) else None
        if isinstance(subject, str) and len(subject) % 2 and "erasures" not in case.path:
            fields["subject"] = "ada"
