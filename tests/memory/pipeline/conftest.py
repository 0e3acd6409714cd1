import pytest

from tests.memory.pipeline.customer import Customer


@pytest.fixture
def ada(api, run_jobs):
    return Customer(api, run_jobs)
