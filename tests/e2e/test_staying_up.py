"""What an operator's server meets sooner or later."""

import contextlib
import json
import os
import resource
import socket
import sqlite3
import subprocess

import pytest

from conftest import AT_ONCE, BIN, EXAMPLES, answer, eventually, harmonium, refusal
from support.programs import Daemon, free_port

TORUS = EXAMPLES / "torus.maxcut"


def on(server, *arguments):
    return answer(*arguments, "--server", server.address)


def limited(kind, soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (soft, hard))}


def harmoniumd(*arguments, **variables):
    command = [BIN / "harmoniumd", *arguments]
    return subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=30
    )


@contextlib.contextmanager
def connections(server, count):
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.started["port"])))
        yield


def test_the_soft_limit_on_files_is_raised(start):
    server = start(**limited(resource.RLIMIT_NOFILE, 100, 1000))
    with connections(server, 200):
        assert on(server, "solve", TORUS, "--work-limit", 1)["status"] == "STATUS_FEASIBLE"


def test_a_full_server_says_so_and_recovers(start):
    server = start("--health-listen", "127.0.0.1:0", **limited(resource.RLIMIT_NOFILE, 150, 150))
    health = ["health", "--server", f"127.0.0.1:{server.started['health_port']}"]
    with connections(server, 200):
        server.next_log("connections_full")
        assert "not serving" in refusal(*health)
    server.next_log("connections_free")
    eventually(lambda: harmonium(*health).returncode == 0)
    assert on(server, "solve", TORUS, "--work-limit", 1)["status"] == "STATUS_FEASIBLE"


def test_the_port_outlives_a_time_with_no_descriptors_at_all(start):
    server = start()
    before = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, before[1]))
    with connections(server, 3):
        server.next_log("connections_full")
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, before)
        assert on(server, "solve", TORUS, "--work-limit", 1)["status"] == "STATUS_FEASIBLE"


@pytest.mark.parametrize(
    "name", ["WORKERS", "LISTEN", "MAX_MEMORY", "LOG_LEVEL", "GRACE", "TRUST_PROXY"]
)
def test_an_invalid_variable_is_an_error(name):
    done = harmoniumd("--store", "off", **{f"HARMONIUM_{name}": "plenty"})
    assert done.returncode == 2
    assert "--" + name.lower().replace("_", "-") in done.stderr


def test_a_backup_of_a_running_store_opens_whole(start, tmp_path):
    server = start()
    job = on(server, "submit", TORUS, "--work-limit", 1)["id"]
    result = on(server, "watch", job)
    command = ["--store", tmp_path / "store.db", "--backup", tmp_path / "copy.db"]
    assert harmoniumd(*command).returncode == 0
    assert (tmp_path / "copy.db").stat().st_mode & 0o077 == 0
    assert "File exists" in harmoniumd(*command).stderr
    assert (
        harmoniumd("--store", tmp_path / "none.db", "--backup", tmp_path / "x.db").returncode == 1
    )
    assert on(start("--store", tmp_path / "copy.db"), "watch", job) == result


def test_a_store_that_has_filled_its_room_can_cancel_and_delete(start, tmp_path):
    server = start("--workers", 1, **limited(resource.RLIMIT_FSIZE, 3_000_000, 3_000_000))
    (tmp_path / "long.maxcut").write_text(TORUS.read_text() + " " * 400_000)
    submit = ["submit", tmp_path / "long.maxcut", "--time-limit", "1h", "--server", server.address]
    jobs = []
    while (done := harmonium(*submit, *AT_ONCE)).returncode == 0:
        jobs.append(done.stdout.strip())
    assert "disk is full" in done.stderr
    assert len(jobs) > 3
    for job in reversed(jobs):
        assert on(server, "cancel", job, *AT_ONCE)["state"] == "STATE_CANCELLED"
        on(server, "delete", job, *AT_ONCE)
    assert harmonium(*submit, *AT_ONCE).returncode == 0


def test_a_job_whose_result_cannot_be_written_outlasts_restarts_and_can_be_cancelled(
    start, tmp_path
):
    server = start()
    with contextlib.closing(sqlite3.connect(tmp_path / "store.db", timeout=30)) as file, file:
        file.execute(
            "CREATE TRIGGER full BEFORE INSERT ON harmonium_results"
            " BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
    job = on(server, "submit", TORUS, "--work-limit", 1)["id"]
    for _ in range(6):
        eventually(lambda server=server: any("store_failed" in line for line in server.log))
        assert server.stop() == 0
        server = start()
    assert on(server, "cancel", job)["state"] == "STATE_CANCELLED"


def test_a_job_that_always_dies_near_its_end_runs_out_of_strikes(start):
    server = start()
    job = on(server, "submit", TORUS, "--time-limit", "1h")["id"]
    for attempt in range(5):

        def has_saved(server=server, attempt=attempt):
            return (
                int(on(server, "get", job).get("progress", {}).get("sequence", 0)) > attempt << 32
            )

        eventually(has_saved)
        server.kill()
        server = start()
    found = on(server, "get", job)
    assert (found["state"], found["result"]["status"]) == ("STATE_FAILED", "STATUS_FEASIBLE")


def test_a_role_needs_no_right_to_create_and_a_missing_right_fails_the_job(start, postgres):
    start("--store", postgres.url).stop()
    postgres.query(
        "DROP ROLE IF EXISTS modest; CREATE ROLE modest LOGIN;"
        " GRANT USAGE ON SCHEMA public TO modest;"
        " GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO modest"
    )
    server = start("--store", postgres.url.replace("tester@", "modest@"))
    assert on(server, "watch", on(server, "submit", TORUS, "--work-limit", 1)["id"])["solution"]
    postgres.query("REVOKE INSERT ON harmonium_results FROM modest")
    for limit in (["--work-limit", 1], ["--time-limit", "1h"]):
        job = on(server, "submit", TORUS, *limit)["id"]
        assert "permission denied" in refusal("watch", job, "--server", server.address)


def test_text_that_the_database_cannot_hold_is_refused_for_good(start, postgres):
    postgres.query("DROP DATABASE IF EXISTS latin")
    postgres.query("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    server = start("--store", postgres.url.removesuffix("postgres") + "latin")
    message = refusal("submit", TORUS, "--label", "town=Київ", "--server", server.address)
    assert "LATIN1" in message
    assert "try again" not in message


def test_a_caller_with_every_worker_lets_anothers_durable_job_run(start, tmp_path):
    (tmp_path / "tokens").write_text("greedy one\nmodest two\n")
    server = start("--workers", 2, "--tokens", tmp_path / "tokens")

    def ask(token, *arguments):
        environment = os.environ | {"HARMONIUM_TOKEN": token}
        return answer(*arguments, "--server", server.address, env=environment)

    for _ in range(3):
        ask("one", "submit", TORUS, "--time-limit", "1h")
    eventually(lambda: server.metrics()["harmonium_busy_workers"] == 2)
    job = ask("two", "submit", TORUS, "--work-limit", 150)["id"]
    assert ask("two", "watch", job)["stop_reason"] == "STOP_REASON_WORK_LIMIT"


def test_a_watch_outlasts_restarts(start):
    flags = ["--listen", f"127.0.0.1:{free_port()}"]
    server = start(*flags)
    job = on(server, "submit", TORUS, "--time-limit", "1h")["id"]
    command = [BIN / "harmonium", "watch", job, "--json", "--quiet", "--server", server.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        for ending in (Daemon.stop, Daemon.kill, Daemon.stop):
            eventually(lambda server=server: server.metrics()["harmonium_watchers"] == 1)
            ending(server)
            server = start(*flags)
        on(server, "cancel", job)
        assert json.load(watch.stdout)["stop_reason"] == "STOP_REASON_CANCELLED"
