"""Throwaway PostgreSQL, MariaDB and Spark on loopback, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy

PASSWORD = "s3cret-marker"
# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    path = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    assert path, f"{name} is missing: run .ci/services"
    return path


@contextmanager
def folder():
    with tempfile.TemporaryDirectory(prefix="nl2viz-server-") as name:
        if USER:
            shutil.chown(name, USER)
        yield Path(name)


def run(home, name, *arguments):
    subprocess.run(
        [program(name), *arguments], user=USER, cwd=home, check=True, capture_output=True
    )


@contextmanager
def serving(home, url, stop, name, *arguments):
    with (home / "log").open("w") as log:
        server = subprocess.Popen([program(name), *arguments], user=USER, cwd=home, stderr=log)
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        deadline = time.monotonic() + 120
        while True:
            try:
                engine.connect().close()
                break
            except sqlalchemy.exc.OperationalError:
                assert server.poll() is None, (home / "log").read_text()
                assert time.monotonic() < deadline, f"{name} did not start"
                time.sleep(0.1)
        yield url
    finally:
        server.send_signal(stop)
        server.wait()


@contextmanager
def postgres():
    with folder() as home:
        port = free_port()
        (home / "password").write_text(PASSWORD)
        options = "-D data -U tester -A password --pwfile password -E UTF8 --locale C --no-sync"
        run(home, "initdb", *options.split())
        url = f"postgresql+psycopg://tester:{PASSWORD}@127.0.0.1:{port}/postgres"
        options = f"-D data -F -h 127.0.0.1 -p {port} -k {home} -c TimeZone=UTC"
        with serving(home, url, signal.SIGINT, "postgres", *options.split()):
            yield url


@contextmanager
def mariadb():
    with folder() as home:
        port, common = free_port(), ["--no-defaults", f"--datadir={home}/data"]
        run(home, "mariadb-install-db", *common, "--skip-test-db")
        (home / "start.sql").write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"CREATE USER tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
            "GRANT ALL ON *.* TO tester@'127.0.0.1';\n"
        )
        url = f"mysql+pymysql://tester:{PASSWORD}@127.0.0.1:{port}/shop"
        options = (
            f"--bind-address=127.0.0.1 --port={port} --socket={home}/socket --skip-name-resolve "
            f"--init-file={home}/start.sql --innodb-flush-log-at-trx-commit=0"
        )
        with serving(home, url, signal.SIGKILL, "mariadbd", *common, *options.split()):
            yield url


@contextmanager
def spark():
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory(prefix="nl2viz-spark-") as warehouse:
        options = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": warehouse,
        }
        session = SparkSession.builder.master("local[2]").config(map=options).getOrCreate()
        session.sparkContext.setLogLevel("OFF")
        try:
            yield session
        finally:
            session.stop()
