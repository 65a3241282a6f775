import sqlite3
from contextlib import closing

import pyarrow as pa
import pytest

from tests.sources import servers, shop


def loaded(url):
    import sqlalchemy

    engine = sqlalchemy.create_engine(url)
    for name, frame in shop.tables().items():
        frame.to_sql(name, engine, index=False, dtype={"Unit Price": sqlalchemy.Double})
    return engine


@pytest.fixture(scope="session")
def frames():
    return shop.tables()


@pytest.fixture(scope="session")
def sqlite_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sqlite") / "shop.sqlite"
    loaded(f"sqlite:///{path}").dispose()
    return path


@pytest.fixture
def sqlite_connection(sqlite_file):
    with (
        closing(sqlite3.connect(":memory:")) as copy,
        closing(sqlite3.connect(sqlite_file)) as file,
    ):
        file.backup(copy)
        yield copy


@pytest.fixture(scope="session")
def sqlite_engine(sqlite_file):
    import sqlalchemy

    return sqlalchemy.create_engine(f"sqlite:///{sqlite_file}")


def with_shop(connection):
    for name, frame in shop.tables().items():
        connection.from_arrow(pa.table(frame)).create(name)
    return connection


@pytest.fixture(scope="session")
def duckdb_connection():
    import duckdb

    with duckdb.connect() as connection:
        yield with_shop(connection)


@pytest.fixture(scope="session")
def duckdb_file(tmp_path_factory):
    import duckdb

    path = tmp_path_factory.mktemp("duckdb") / "shop.duckdb"
    with_shop(duckdb.connect(str(path))).close()
    return path


@pytest.fixture(scope="session")
def parquet_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    for name, frame in shop.tables().items():
        frame.to_parquet(folder / f"{name}.parquet")
    return folder


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as url:
        yield (engine := loaded(url))
        engine.dispose()


@pytest.fixture(scope="session")
def mariadb():
    with servers.mariadb() as url:
        yield (engine := loaded(url))
        engine.dispose()


@pytest.fixture(scope="session")
def spark():
    with servers.spark() as session:
        for name, frame in shop.tables().items():
            session.createDataFrame(pa.table(frame)).write.saveAsTable(name)
        yield session


def service(name):
    return pytest.param(name, marks=pytest.mark.services)


@pytest.fixture(
    params=[
        *("frames", "parquet_folder", "sqlite_file", "sqlite_connection", "sqlite_engine"),
        *("duckdb_file", "duckdb_connection", *map(service, ["postgres", "mariadb", "spark"])),
    ]
)
def anywhere(request):
    """The shop, in each kind of place that data can live."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite_file", *map(service, ["postgres", "mariadb", "spark"])])
def other_dialect(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=[service("postgres"), service("mariadb")])
def server(request):
    return request.getfixturevalue(request.param)
