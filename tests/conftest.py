import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from gensim_hyperbolic import PoincareModel, wordnet
from gensim_hyperbolic.cli import main
from gensim_hyperbolic.core import kernels as builds
from gensim_hyperbolic.methods import METHODS

from .models.toy_method import ToyMethod

METHODS["toy"] = ToyMethod  # so every test that goes through the table of methods tries this one too

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=set(Phase) - {Phase.explain},  # its tracing breaks NumPy 1.22 on Python 3.10, and so every later test
)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_configure():
    # A run started in the background inherits an ignored SIGINT, and the tests of Ctrl-C would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=builds.usable_builds())
def kernels(request, monkeypatch):
    """Each compiled build in turn, made the active one."""
    monkeypatch.setattr(builds, "active", builds.load(request.param))
    return builds.active


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data files are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def postgres(monkeypatch):
    """A new server with pgvector, on a socket of its own, which `psycopg.connect()` finds through the environment."""
    pytest.importorskip("psycopg"), pytest.importorskip("pgvector")
    if not (programs := os.environ.get("PGVECTOR_BIN")):
        pytest.skip("PGVECTOR_BIN does not name the bin folder of a PostgreSQL that has pgvector")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [f"{programs}/{program}", "-D", f"{folder}/data", *arguments], check=True, user=user, cwd=folder
            )

        run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses='' -p 5432 -F")
        for name, value in {"HOST": folder, "PORT": "5432", "USER": "postgres", "DATABASE": "postgres"}.items():
            monkeypatch.setenv(f"PG{name}", value)
        for name in ("PGHOSTADDR", "PGSERVICE"):  # either would lead to another server
            monkeypatch.delenv(name, raising=False)
        try:
            yield
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(scope="session")
def mammals():
    return wordnet.relations("mammal.n.01")


@pytest.fixture(scope="session")
def mammal_model(mammals):
    """Shared between tests: do not change it."""
    return PoincareModel(mammals, size=10).train()


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
