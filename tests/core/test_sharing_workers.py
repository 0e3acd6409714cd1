"""One tenant's backlog does not hold up another's jobs."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from queue import SimpleQueue
from threading import Event

import pytest
from django.db import connection
from django.utils import timezone

from benchmarks.stack import wait_until
from core.isolation import queue_transaction, tenant_transaction
from core.jobs import sharing
from core.jobs.queue import KINDS, JobKind, enqueue
from core.jobs.sharing import SharedQueue
from core.models import Job, Tenant


class Jobs:
    """Named "a1", "a2", "b1" for their tenants. A held one runs until it is released."""

    def __init__(self, pool):
        self.pool, self.started, self.held, self.tenants = pool, SimpleQueue(), {}, {}

    def add(self, *names, held=False, age=timedelta()):
        for name in names:
            if name[0] not in self.tenants:
                self.tenants[name[0]] = Tenant.objects.create(name=name[0]).id
            if held:
                self.held[name] = Event()
            with tenant_transaction(tenant_id := self.tenants[name[0]]):
                since = timezone.now() - age
                enqueue("test", tenant_id=tenant_id, payload={"name": name}, run_after=since)

    def run(self, job):
        self.started.put(name := job.payload["name"])
        if name in self.held:
            self.held[name].wait(60)

    def in_thread(self, shared):
        def run_next():
            try:
                return shared.run_next()
            finally:
                connection.close()

        return self.pool.submit(run_next)

    def next_started(self):
        return self.started.get(timeout=60)

    def drain(self, shared):
        return [self.next_started() for _ in iter(shared.run_next, False)]


@pytest.fixture
def jobs(tenant, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        made = Jobs(pool)
        monkeypatch.setitem(KINDS, "test", JobKind(made.run, None, None))
        yield made
        for event in made.held.values():
            event.set()


def test_tenants_take_turns_and_each_ones_jobs_keep_their_order(jobs):
    jobs.add("a1", "a2", "a3", "a4", "b1", "b2", "c1")
    order = jobs.drain(SharedQueue("live", 2))
    rounds = [set(order[:3]), set(order[3:5]), order[5:]]
    assert rounds == [{"a1", "b1", "c1"}, {"a2", "b2"}, ["a3", "a4"]]


@pytest.mark.parametrize(("flooding", "quiet"), [(0, 1), (1, 0)])
def test_a_newcomer_is_next_whichever_id_is_lower(jobs, flooding, quiet):
    ids = sorted(Tenant.objects.create(name=name).id for name in "xy")
    jobs.tenants = {"a": ids[flooding], "b": ids[quiet]}
    shared = SharedQueue("live", 2)
    jobs.add("a1", "a2", "a3")
    shared.run_next()
    jobs.add("b1")
    assert jobs.next_started() == "a1"
    assert jobs.drain(shared) == ["b1", "a2", "a3"]


def test_the_spare_thread_is_only_for_a_tenant_with_nothing_running(jobs):
    shared = SharedQueue("live", 2)
    jobs.add("a1", "a2", held=True)
    jobs.add("a3")
    threads = [jobs.in_thread(shared), jobs.in_thread(shared)]
    assert {jobs.next_started(), jobs.next_started()} == {"a1", "a2"}
    jobs.add("b1")
    assert jobs.drain(shared) == ["b1"]
    for event in jobs.held.values():
        event.set()
    assert all(thread.result(60) for thread in threads)
    assert jobs.drain(shared) == ["a3"]


@pytest.mark.parametrize(
    ("other", "minutes_old", "head_start", "gives_way"),
    [("a1", 5, 60, True), ("a1", 5, 0, False), ("a1", 0, 60, False), ("b2", 5, 60, False)],
)
def test_a_backlog_gives_way_to_another_tenants_prompt_job_for_a_while(
    jobs, monkeypatch, other, minutes_old, head_start, gives_way
):
    monkeypatch.setattr(sharing, "LATE_AFTER", timedelta(minutes=2))
    monkeypatch.setattr(sharing, "HEAD_START_SECONDS", head_start)
    shared = SharedQueue("live", 2)
    jobs.add("b1", held=True)
    jobs.in_thread(shared)
    assert jobs.next_started() == "b1"
    jobs.add(other, age=timedelta(minutes=minutes_old))
    second = jobs.in_thread(shared)
    if gives_way:
        wait_until(lambda: claimed() == 2)
        with pytest.raises(TimeoutError):
            second.result(0.2)
        jobs.held["b1"].set()
    assert second.result(30)
    assert jobs.next_started() == other


def claimed():
    with queue_transaction():
        return Job.objects.filter(kind="test", attempts=1).count()


def test_only_a_tenants_own_backlog_spares_its_wake_ups(jobs, monkeypatch):
    sent = []
    monkeypatch.setattr("core.jobs.queue.wake", sent.append)
    jobs.add(*(f"a{n}" for n in range(40)))
    assert 4 < len(sent) < 40
    sent.clear()
    jobs.add("b1")
    assert sent == ["live"]
