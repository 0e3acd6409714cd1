import pytest

from tests.console.support.shop import Shop


@pytest.fixture
def shop(api_for, run_jobs):
    return Shop(api_for("agent"), run_jobs)


@pytest.fixture
def officer(console_for):
    return console_for("Privacy officer", username="pia")
