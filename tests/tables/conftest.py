import duckdb
import pytest


@pytest.fixture(scope="session")
def databases():
    return {}


@pytest.fixture(autouse=True)
def _one_database(databases, monkeypatch):
    """Start DuckDB once, with the settings asked for. A start takes longer than most tests."""
    connect = duckdb.connect

    def shared(config=None):
        key = config is None
        if key not in databases:
            databases[key] = connect(config=config or {})
        return databases[key].cursor()

    monkeypatch.setattr(duckdb, "connect", shared)
