import json
import subprocess
import time

import pytest

from support.programs import BIN, ROOT, Daemon, Postgres

EXAMPLES = ROOT / "examples"
AT_ONCE = ["--retry-for", "1ms"]


def harmonium(*arguments, **options):
    command = [BIN / "harmonium", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def answer(*arguments, **options):
    done = harmonium(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, **options):
    done = harmonium(*arguments, **options)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def solve(*arguments):
    return answer("solve", *arguments)


def start_endless_solve(*arguments):
    """Returns the process once the search has had time to send an answer."""
    command = [
        BIN / "harmonium",
        "solve",
        EXAMPLES / "torus.maxcut",
        "--time-limit",
        "1h",
        "--json",
    ]
    process = subprocess.Popen(
        [*command, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    for _ in range(2):
        assert "best" in process.stderr.readline()
    return process


@pytest.fixture
def start(tmp_path):
    """Starts servers on one SQLite store, unless told of another, and ends any that are left."""
    servers = []

    def start_one(*arguments, **options):
        servers.append(Daemon(tmp_path / "store.db", *arguments, **options))
        return servers[-1]

    yield start_one
    for server in servers:
        server.kill()


@pytest.fixture
def daemon(start):
    server = start("--workers", "2")
    yield server
    assert server.stop() == 0


@pytest.fixture(scope="session")
def database():
    with Postgres() as running:
        yield running


@pytest.fixture
def postgres(database):
    database.start()
    database.empty()
    return database


def eventually(probe):
    """Asks a real server again and again, for what it does on a clock of its own."""
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline
    return found
