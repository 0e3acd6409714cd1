import pytest

from tests.memory.recall.stored import Stored


@pytest.fixture
def ada(tenant):
    return Stored(tenant)


@pytest.fixture
def search(api):
    def run(query, **fields):
        response = api.post("/memory/search", {"subject": "ada", "query": query, **fields})
        assert response.status_code == 200, response.json()
        return response.json()["results"]

    return run


@pytest.fixture
def texts(search):
    return lambda query, **fields: [result["text"] for result in search(query, **fields)]
