import pytest
from django.db import DataError

from core.database import Statement, query
from core.isolation import tenant_scope
from core.pipeline import Read, run, searching, together


def counting(start, steps):
    value = start
    for _ in range(steps):
        [(value,)] = yield Statement("SELECT %s::int4 + 1", [value])
    return value


def test_searches_that_take_turns_each_get_their_own_rows(tenant):
    with tenant_scope(tenant.id), searching():
        early = Read(counting(500, 2))
        assert together(counting(0, 3), counting(100, 1)) == (3, 101)
        assert together(counting(0, 0), counting(100, 4)) == (0, 104)
        assert early.result() == 502
    assert run(counting(7, 2)) == 9


def test_an_error_that_nobody_waited_for_still_surfaces(tenant):
    with pytest.raises(DataError), tenant_scope(tenant.id), searching():
        Statement("SELECT 1 / %s::int4", [0]).send()
    assert query("SELECT 1") == [(1,)]


def test_the_planner_is_restored_for_the_rest_of_a_longer_transaction(tenant):
    setting = "SELECT current_setting('enable_seqscan')"
    with tenant_scope(tenant.id):
        with tenant_scope(tenant.id), searching():
            assert query(setting) == [("off",)]
        assert query(setting) == [("on",)]
