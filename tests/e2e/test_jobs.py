import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from conftest import AT_ONCE, BIN, EXAMPLES, ROOT, answer, eventually, harmonium, refusal, solve

TORUS = EXAMPLES / "torus.maxcut"


def on(server, *arguments):
    return answer(*arguments, "--server", server.address)


def submit(server, *arguments):
    return on(server, "submit", TORUS, *arguments)["id"]


def saved(server, job, attempt=1):
    def probe():
        found = on(server, "get", job)
        return (
            found
            if int(found.get("progress", {}).get("sequence", 0)) > (attempt - 1) << 32
            else None
        )

    return eventually(probe)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    return [] if request.param == "sqlite" else ["--store", request.getfixturevalue("postgres").url]


def test_postgres_keeps_the_stores_contract(postgres):
    environment = os.environ | {"HARMONIUM_TEST_POSTGRES": postgres.url}
    command = [BIN.parent / "tests/store_test", "--gtest_filter=*Postgres"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "/Postgres (" in done.stdout


def test_a_jobs_life(start, store, tmp_path):
    server = start(*store)
    limits = ["--work-limit", 5, "--seed", 1]
    job = submit(server, *limits, "--request-id", "once", "--label", "team=a'b")
    assert on(server, "watch", job)["solution"] == solve(TORUS, *limits)["solution"]
    assert submit(server, *limits, "--request-id", "once", "--label", "team=a'b") == job
    assert job in refusal("submit", TORUS, "--request-id", "once", "--server", server.address)
    (tmp_path / "bad.maxcut").write_text("2 1\n1 9 1\n")
    assert "bad.maxcut: line 2" in refusal(
        "submit", tmp_path / "bad.maxcut", "--server", server.address
    )

    endless = submit(server, "--time-limit", "1h")
    best = saved(server, endless)["progress"]["best_objective"]
    assert "cancel it first" in refusal("delete", endless, "--server", server.address)
    cancelled = on(server, "cancel", endless)
    assert cancelled["state"] == "STATE_CANCELLED"
    assert cancelled["result"]["objective"] >= best

    def listed(*filters):
        return [job["id"] for job in on(server, "list", *filters)["jobs"]]

    assert listed() == [endless, job]
    assert listed("--label", "team=a'b") == listed("--state", "succeeded") == [job]
    assert listed("--page-token", on(server, "list", "--limit", 1)["next_page_token"]) == [job]
    on(server, "delete", job)
    assert "no such job" in refusal("get", job, "--server", server.address)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_job_goes_on_with_what_it_had(start, store, ending):
    first = start(*store, "--lease", "1s")
    job = submit(first, "--time-limit", "2s")
    before = saved(first, job)["progress"]
    first.process.send_signal(ending)
    assert first.process.wait() == (0 if ending == signal.SIGTERM else -ending)
    second = start(*store)
    result = on(second, "watch", job)
    assert result["objective"] >= before["best_objective"]
    assert result["seed"] == before["seed"]
    assert on(second, "get", job)["attempts"] == 2
    assert second.metrics()["harmonium_work_total"] < result["work"]


def test_kills_at_random_moments_lose_nothing(start):
    jobs = []
    chooser = random.Random(1)
    for _ in range(2):
        # A job that is there at five deaths in a row is rightly taken for their cause.
        for _ in range(4):
            server = start()
            jobs += [submit(server, "--work-limit", 30) for _ in range(chooser.randint(1, 3))]
            server.kill()
        server = start()
        assert {on(server, "watch", job)["status"] for job in jobs} == {"STATUS_FEASIBLE"}
        assert len(on(server, "list")["jobs"]) == len(jobs)
        server.kill()


def test_a_suspect_runs_alone_and_a_killer_fails(start, tmp_path):
    server = start("--workers", 2)
    neighbour, suspect, killer = (submit(server, "--time-limit", "1h") for _ in range(3))
    saved(server, neighbour)
    server.stop()
    with closing(sqlite3.connect(tmp_path / "store.db")) as file, file:
        for job, strikes in [(suspect, 2), (killer, 5)]:
            file.execute(
                "UPDATE harmonium_jobs SET state = 2, strikes = ? WHERE id = ?", [strikes, job]
            )
    server = start("--workers", 2)
    assert "died 5 times" in refusal("watch", killer, "--server", server.address)
    ended = server.next_log("attempt_ended")
    assert (ended["job"], ended["outcome"]) == (neighbour, "handed_back")
    assert saved(server, neighbour, attempt=3)["state"] == "STATE_RUNNING"
    assert on(server, "get", suspect)["state"] == "STATE_RUNNING"


def test_a_paused_replicas_late_write_is_rejected(start, postgres):
    flags = ["--store", postgres.url, "--lease", "1s"]
    paused = start(*flags)
    job = submit(paused, "--time-limit", "1h")
    saved(paused, job)
    other = start(*flags)
    paused.process.send_signal(signal.SIGSTOP)
    saved(other, job, attempt=2)
    paused.process.send_signal(signal.SIGCONT)
    assert paused.next_log("attempt_ended")["outcome"] == "lease_lost"
    assert on(other, "get", job)["state"] == "STATE_RUNNING"
    assert eventually(lambda: harmonium("cancel", job, "--server", paused.address).returncode == 0)
    assert other.next_log("attempt_ended")["outcome"] == "cancelled"


def test_the_server_outlasts_its_database(start, postgres):
    server = start("--store", postgres.url.replace("tester@", "tester:hunter2@"))
    job = submit(server, "--time-limit", "1s")
    saved(server, job)
    postgres.crash()
    assert "try again later" in refusal("get", job, "--server", server.address, *AT_ONCE)
    assert on(server, "solve", TORUS, "--work-limit", 1)["status"] == "STATUS_FEASIBLE"
    postgres.start()
    eventually(lambda: harmonium("get", job, "--server", server.address).returncode == 0)
    assert on(server, "watch", job)["status"] == "STATUS_FEASIBLE"
    assert "hunter2" not in str(server.log)


def test_a_full_disk_is_retryable_and_passes(start):
    server = start()
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
    assert "try again later" in refusal("submit", TORUS, "--server", server.address, *AT_ONCE)
    assert on(server, "list")["jobs"] == []
    assert on(server, "solve", TORUS, "--work-limit", 1)["status"] == "STATUS_FEASIBLE"
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert on(server, "watch", submit(server, "--work-limit", 1))["status"] == "STATUS_FEASIBLE"


def test_a_stored_model_answers_alike_everywhere_until_it_is_deleted(start, store):
    first, second = start(*store), start(*store)
    query = ["complete", EXAMPLES / "customers-gaps.csv"]
    on(first, "model", "create", "customers", EXAMPLES / "customers.csv")
    inline = answer(*query, "--model-file", EXAMPLES / "customers.csv")
    for server in (first, second):
        assert on(server, *query, "--model", "customers")["completions"] == inline["completions"]
    assert on(second, "model", "get", "customers")["summary"] == inline["model"]
    assert "already" in refusal(
        "model", "create", "customers", EXAMPLES / "circuit.json", "--server", second.address
    )
    on(first, "model", "delete", "customers")
    assert on(first, "model", "list")["models"] == []
    eventually(
        lambda: (
            "no model"
            in harmonium(*query, "--model", "customers", "--server", second.address).stderr
        )
    )


def test_a_version_1_store_opens_whole(start, tmp_path):
    shutil.copy(ROOT / "tests/fixtures/store-v1.db", tmp_path / "store.db")
    server = start("--keep-jobs", "1000000h")
    jobs = {job["labels"]["was"]: job["id"] for job in on(server, "list")["jobs"]}
    assert on(server, "get", jobs["succeeded"])["result"]["solution"]["labels"]
    assert on(server, "get", jobs["cancelled"])["result"]["status"] == "STATUS_FEASIBLE"
    assert on(server, "watch", jobs["interrupted"])["stop_reason"] == "STOP_REASON_TIME_LIMIT"
    for model, given, name, value in [
        ("towns", "city=Brack", "region", "north"),
        ("sprinkler", "3=1", "2", "1"),
    ]:
        completion = on(server, "complete", "--model", model, "--given", given)["completions"][0]
        assert {feature["name"]: feature["value"] for feature in completion["features"]}[
            name
        ] == value
    assert (tmp_path / "store.db").stat().st_mode & 0o077 == 0


def test_a_newer_store_is_refused_untouched(start, tmp_path):
    start().stop()
    with closing(sqlite3.connect(tmp_path / "store.db")) as file, file:
        file.execute("INSERT INTO harmonium_schema VALUES (99)")
    before = (tmp_path / "store.db").read_bytes()
    server = start()
    assert "version 99" in server.started["error"]
    assert server.process.wait() == 1
    assert (tmp_path / "store.db").read_bytes() == before


def test_each_limit_names_its_flag(start, tmp_path):
    limits = ["--max-memory", "100MB", "--max-message-bytes", "100kB", "--max-time", "2h"]
    server = start(*limits, "--workers", 1, "--max-queued-jobs", 1)
    (tmp_path / "wide.json").write_text(
        json.dumps({"quadratic": {"form": "FORM_QUBO", "variable_count": 10**7}})
    )
    (tmp_path / "long.maxcut").write_text(" " * 200_000)
    for command in ("solve", "submit"):
        assert "--max-job-memory" in refusal(
            command, tmp_path / "wide.json", "--server", server.address
        )
        assert "--max-message-bytes" in refusal(
            command, tmp_path / "long.maxcut", "--server", server.address
        )
        assert "--max-time" in refusal(
            command, TORUS, "--time-limit", "3h", "--server", server.address
        )
    saved(server, submit(server, "--time-limit", "1h"))
    assert on(server, "watch", submit(server, "--work-limit", 2))["status"] == "STATUS_FEASIBLE"
    submit(server, "--time-limit", "1h")
    assert "--max-queued-jobs" in refusal("submit", TORUS, "--server", server.address, *AT_ONCE)


def test_a_result_that_cannot_be_written_yet_keeps_its_lease(start, tmp_path):
    server = start("--lease", "1s")

    def change(sql):
        with closing(sqlite3.connect(tmp_path / "store.db", timeout=30)) as file, file:
            return file.execute(sql).fetchone()

    change(
        "CREATE TRIGGER full BEFORE INSERT ON harmonium_results"
        " BEGIN SELECT RAISE(ABORT, 'full'); END"
    )
    job = submit(server, "--work-limit", 1)
    eventually(
        lambda: (
            on(server, "get", job)
            and change("SELECT lease_ms - started_ms > 2200 FROM harmonium_jobs")[0]
        )
    )
    change("DROP TRIGGER full")
    assert on(server, "watch", job)["status"] == "STATUS_FEASIBLE"
    assert on(server, "get", job)["attempts"] == 1
