"""The default broker, on real connections to PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from kombu import Connection, Exchange, Queue

from core.database import admin_connection
from core.jobs.transport import Transport
from core.schema import finish_schema

pytestmark = pytest.mark.filterwarnings("ignore:list_queues")

QUEUE = Queue("probe", Exchange("probe"), "probe")
TRIGGER = "SELECT oid FROM pg_trigger WHERE tgrelid = 'pgmq.q_probe'::regclass"


@pytest.fixture
def owner(tenant, settings):
    settings.KITHBASE_QUEUE_IN_DATABASE = True
    with admin_connection() as connection:
        finish_schema(connection)
        yield connection
        connection.execute("SELECT pgmq.drop_queue('probe')")


@pytest.fixture
def connect(owner, settings):
    options = {
        "conn_string": settings.KITHBASE_CONNINFO,
        "init_extension": False,
        "use_notify": True,
        "wait_time_seconds": 0,
    }
    return lambda: Connection(transport=Transport, transport_options=options)


def send(broker):
    broker.Producer().publish("wake", exchange="", routing_key="probe", declare=[QUEUE])


def test_connections_that_open_at_once_make_the_queue_once(owner, connect):
    together = Barrier(8)

    def open_and_send(_):
        with connect() as broker:
            broker.connect()
            together.wait(60)
            send(broker)

    triggers = []
    with ThreadPoolExecutor(8) as pool:
        for _ in range(2):
            list(pool.map(open_and_send, range(8)))
            triggers += owner.execute(TRIGGER).fetchall()
    assert triggers == [triggers[0]] * 2
    assert owner.execute("SELECT count(*) FROM pgmq.q_probe").fetchone() == (16,)


def test_a_consumer_listens_and_a_sender_does_not(owner, connect):
    listeners = "SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN%probe%'"
    with connect() as sender, connect() as worker:
        send(sender)
        assert owner.execute(listeners).rowcount == 0
        received = []
        with worker.Consumer(QUEUE, callbacks=[lambda body, _: received.append(body)]):
            assert owner.execute(listeners).rowcount == 1
            worker.drain_events(timeout=30)
    assert received == ["wake"]


def test_notifications_resume_after_a_crash_emptied_the_unlogged_tables(owner, connect):
    with connect() as before:
        send(before)
    owner.execute("TRUNCATE pgmq.notify_insert_throttle")
    owner.execute('LISTEN "pgmq.q_probe.INSERT"')
    with connect() as after:
        send(after)
    assert list(owner.notifies(timeout=30, stop_after=1))
