import pytest

from tests.knowledge.library import Library


@pytest.fixture
def library(tenant):
    return Library(tenant)
