"""Past a size, a write loads only the memories that can bear on it, and decides as before."""

from itertools import count, cycle, islice, product

import pytest
from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext

from core.isolation import subject_transaction
from core.rows import insert_rows
from memory.actions.writing import read_statement
from memory.models import Memory
from memory.pipeline import known, promotion
from memory.pipeline.remembering import MemoryWriter
from memory.recall.bundles import packing
from memory.recall.indexing import index_new_memories
from memory.subjects import ensure_subject
from tests.memory.recall.stored import ago

CHATTER = [
    f"My {who} {what}."
    for who, what in product(("uncle", "neighbour"), ("collects stamps", "plays the oboe"))
]


@pytest.fixture(autouse=True)
def small_bounds(monkeypatch):
    monkeypatch.setattr(known, "WHOLE_UP_TO", 20)
    monkeypatch.setattr(packing, "EXACT_ENTRIES", 200)


@pytest.fixture
def bury(tenant, run_jobs):
    """Add memories that are later than the old ones, and are about other things."""

    def add(how_many=100, *, shared=False, status="active", texts=CHATTER, **fields):
        subject_id = None if shared else ensure_subject(tenant.id, "ada").id
        read = [read_statement(text, ago(1)) for text in texts]
        with subject_transaction(tenant.id, subject_id):
            writer, initial = MemoryWriter(tenant.id, subject_id), promotion.InitialStatus(status)
            some = list(islice(cycle(read), how_many))
            rows = [writer.draft(c, initial, said_at=ago(1), project="", **fields) for c in some]
            insert_rows(rows)
            index_new_memories(rows, [each.vector for each in some])
        run_jobs()

    return add


def stored(ada, address):
    return ada.api.get(address).json()


def test_a_write_loads_and_asks_no_more_as_memories_pile_up(ada, bury):
    def cost(text):
        loaded = count()

        def note(**kwargs):
            next(loaded)

        post_init.connect(note, sender=Memory)
        ada.chats(text)
        with CaptureQueriesContext(connection) as statements:
            ada.remembers(text)
        post_init.disconnect(note, sender=Memory)
        return next(loaded), len(statements)

    bury(200)
    bury(5, status="candidate")
    few = cost("I drive a green van.")
    bury(600)
    bury(50, status="candidate")
    many = cost("I have a rabbit.")
    assert many[0] <= few[0] + 2 < 100
    assert many[1] <= few[1] + 2


@pytest.mark.parametrize("later", [100, 250], ids=["loose", "packed"])
def test_old_memories_are_still_restated_replaced_and_refused(ada, bury, later):
    home = ada.lived_in("Porto", days=900)
    van = ada.write("I drive a green van.", stated_at=ago(900).isoformat())
    untrue = ada.write("I own a vineyard.", stated_at=ago(900).isoformat())
    ada.api.post(f"/memories/{untrue['id']}/review", {"action": "never_true"})
    bury(later)
    assert ada.write("i drive a GREEN van")["id"] == van["id"]
    ada.chats("I own a vineyard.")
    assert ada.remembers("I own a vineyard.") == f"/memories/{untrue['id']}"
    # Its words are closer to all the chatter than to the old address.
    ada.chats(text := "My uncle plays the oboe where I now stay, in Leeds.")
    ada.remembers(text, field="address", value="Leeds")
    assert stored(ada, home)["status"] == "superseded"


def test_closed_memories_do_not_crowd_out_the_one_that_holds(ada, bury):
    van = ada.write("I drive a green van.", stated_at=ago(900).isoformat())
    bury(status="superseded", texts=[van["text"]], superseded_at=ago(1))
    assert ada.write(van["text"])["id"] == van["id"]


def test_a_request_to_forget_reaches_every_value_of_an_old_field(ada, bury):
    homes = [ada.lived_in("Porto", days=900), ada.lived_in("Leeds", days=800)]
    bury()
    ada.says("Please forget my home address.")
    assert [stored(ada, home)["status"] for home in homes] == ["candidate", "candidate"]


def test_an_agent_still_cannot_contradict_what_staff_confirmed(ada, bury, api_for):
    rule = {"scope": "tenant", "origin": "staff_verified", "stated_at": ago(900).isoformat()}
    ada.api.post("/memories", {"text": "Refunds need a receipt and take 14 days.", **rule})
    bury(shared=True, origin="staff_verified")
    written = {"text": "Refunds never need a receipt.", "scope": "tenant"}
    assert api_for("agent").post("/memories", written).json()["status"] == "candidate"


def test_with_the_embedder_down_nothing_old_is_missed(ada, bury, embedding_endpoint):
    van = ada.write("I drive a green van.")
    bury()
    assert ada.write(van["text"])["id"] == van["id"]
    embedding_endpoint.down = True
    rabbit = ada.write("I have a rabbit.")
    assert ada.write(van["text"])["id"] == van["id"]
    embedding_endpoint.down = False
    assert ada.write(rabbit["text"])["id"] == rabbit["id"]
