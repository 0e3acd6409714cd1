import pytest
from django.db import DataError

from core.database import SqlStatement, admin_connection, first_query, query
from core.isolation import tenant_transaction
from core.pipeline import Read, run, searching, together


def counting(start, steps):
    value = start
    for _ in range(steps):
        [(value,)] = yield SqlStatement("SELECT %s::int4 + 1", [value])
    return value


def test_searches_that_take_turns_each_get_their_own_rows(tenant):
    with searching(tenant.id):
        early = Read(counting(500, 2))
        assert together(counting(0, 3), counting(100, 1)) == (3, 101)
        assert together(counting(0, 0), counting(100, 4)) == (0, 104)
        assert early.result() == 502
    assert run(counting(7, 2)) == 9


def test_an_error_that_nobody_waited_for_still_surfaces(tenant):
    with pytest.raises(DataError), searching(tenant.id):
        SqlStatement("SELECT 1 / %s::int4", [0]).send()
    assert query("SELECT 1") == [(1,)]


def test_the_planner_is_restored_for_the_rest_of_a_longer_transaction(tenant):
    setting = "SELECT current_setting('enable_seqscan')"
    with tenant_transaction(tenant.id):
        with searching(tenant.id):
            assert query(setting) == [("off",)]
        assert query(setting) == [("on",)]


def test_a_pipelined_scope_holds_to_its_end_and_no_longer(tenant):
    scope = "SELECT current_setting('kithbase.tenant', true)"
    with searching(tenant.id):
        run(counting(0, 3))
        with pytest.raises(RuntimeError), tenant_transaction(tenant.id):
            pass
        assert query(scope) == [(str(tenant.id),)]
    assert query(scope) == [("",)]


def test_a_first_query_outlives_a_connection_that_the_server_dropped(db):
    [(backend,)] = query("SELECT pg_backend_pid()")
    with admin_connection() as owner:
        owner.execute("SELECT pg_terminate_backend(%s, 5000)", [backend])
    assert first_query("SELECT pg_backend_pid()") != [(backend,)]
