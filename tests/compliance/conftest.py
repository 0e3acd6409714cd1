import pytest

from tests.compliance.officer import Officer
from tests.memory.pipeline.customer import Customer


@pytest.fixture
def officer(api_for, run_jobs):
    return Officer(api_for("privacy"), run_jobs)


@pytest.fixture
def ada(api, run_jobs):
    return Customer(api, run_jobs, "ada")


@pytest.fixture
def bob(api, run_jobs):
    return Customer(api, run_jobs, "bob")
