"""A rule that has both an ORM and an SQL form gives the same answer in each."""

from datetime import timedelta
from itertools import product

import pytest
from django.utils import timezone

from core.database import query
from core.isolation import tenant_transaction
from memory.models import Memory
from memory.models.validity import HELD_THEN, HOLDS_NOW, ONCE_HELD
from memory.visibility.words import IS_WITHHELD, is_withheld


def days(count):
    return count and NOW + timedelta(days=count)


NOW = timezone.now()


@pytest.fixture
def every_kind(tenant):
    kinds = product(Memory.Status, ("stated", "inferred"), (None, -9, -3, 3), (None, -3, 3))
    with tenant_transaction(tenant.id):
        yield Memory.objects.bulk_create(
            Memory(
                tenant=tenant,
                scope="tenant",
                type="fact",
                text="Opens at nine",
                confidence=1,
                status=status,
                origin=origin,
                stated_at=days(-9),
                affirmed_at=days(-9),
                valid_from=days(-9),
                valid_to=days(ended),
                expires_at=days(expires),
            )
            for status, origin, ended, expires in kinds
        )


def by_sql(condition, at=NOW, alias="m"):
    rows = query(f"SELECT id FROM memory_memory {alias} WHERE {condition}", {"at": at})
    assert rows
    return {memory_id for (memory_id,) in rows}


def ids(memories):
    return {memory.id for memory in memories}


def test_what_holds_now(every_kind):
    active = ids(memory for memory in every_kind if memory.current_status == "active")
    assert by_sql(HOLDS_NOW) == ids(Memory.objects.with_status("active")) == active


def test_what_held_at_another_time(every_kind):
    for moment in map(days, (-9, -5, -3, 1, 5)):
        assert by_sql(HELD_THEN, moment) == ids(Memory.objects.true_at(moment))


def test_whose_words_are_withheld(every_kind):
    withheld = ids(filter(is_withheld, every_kind))
    assert by_sql(IS_WITHHELD, alias="y") == withheld
    assert not by_sql(ONCE_HELD) & withheld
