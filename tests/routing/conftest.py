import pytest

from tests.memory.recall.stored import Stored


@pytest.fixture
def ada(tenant):
    return Stored(tenant)


@pytest.fixture
def publish(api, run_jobs):
    def run(name, content, **fields):
        body = {"external_id": name, "title": name, "content": content, **fields}
        response = api.post("/documents", body)
        assert response.status_code == 202, response.json()
        run_jobs()
        return response.json()["id"]

    return run


@pytest.fixture
def shop(ada, publish):
    publish("Returns", "Kettles and other appliances can be returned within 14 days.")
    publish("Parking", "The car park closes at midnight.")
    [said] = ada.chat("I bought a kettle on Monday", conversation="first")
    return ada.memory("I bought a kettle on Monday", said=said, type="event")


@pytest.fixture
def agent(api_for):
    return api_for("agent")


@pytest.fixture
def context(agent):
    def run(query="Can I return the kettle I bought?", *, client=agent, **fields):
        response = client.post("/context", {"query": query, "subject": "ada", **fields})
        assert response.status_code == 200, response.json()
        return response.json()

    return run
