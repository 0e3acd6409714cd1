import pytest

from core.database import admin_connection
from tests.memory.pipeline.customer import Customer


@pytest.fixture
def ada(api, run_jobs):
    return Customer(api, run_jobs)


@pytest.fixture
def tables_holding(db):
    """The names of the tables in which any row holds the words, whoever's it is."""

    def search(words):
        with admin_connection() as owner:
            tables = owner.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            holds = 'SELECT 1 FROM "{}" AS row WHERE row::text ILIKE %s LIMIT 1'
            return [
                table
                for (table,) in tables.fetchall()
                if owner.execute(holds.format(table), [f"%{words}%"]).fetchone()
            ]

    return search
