"""Answers, parsing and uploads stay within the server's limits, and clients outlast its absence."""

import asyncio
import concurrent.futures
import time

import grpc
import numpy as np
import pytest

import harmonium
from harmonium.v1 import service_pb2
from harmonium.v1.completion_pb2 import CompletionModel
from harmonium.v1.problem_pb2 import Problem
from support.hazards import HEALTH, long_labels, raw_calls, wide_sums
from support.programs import ROOT, Daemon

TORUS = ROOT / "examples/torus.maxcut"
GRANTED = "harmonium_memory_granted_bytes"


@pytest.fixture
def small(tmp_path):
    (tmp_path / "tokens").write_text("greedy one\nmodest two\n")
    flags = ["--workers=2", "--max-memory=100MB", "--tokens", tmp_path / "tokens"]
    with Daemon(tmp_path / "store.db", *flags) as server:
        yield server


def connect(server, token="one"):
    return harmonium.Client(server.address, token=token, retry_seconds=0)


def eventually(probe):
    deadline = time.monotonic() + 60
    while not probe():
        assert time.monotonic() < deadline


def test_an_answer_past_a_limit_is_refused_before_the_search(small):
    client = connect(small)
    for call in (client.solve, client.submit):
        with pytest.raises(harmonium.HarmoniumError, match="past the limit of 900 MB"):
            call(Problem(**long_labels(1000, 4000)), solution_count=1000)
        with pytest.raises(harmonium.HarmoniumError, match="--max-job-memory"):
            call(Problem(**long_labels(1000, 4000)), solution_count=50)


def test_parsing_is_granted_by_what_the_message_will_take(small):
    model = CompletionModel(examples={"columns": ["a", "b"], "rows": [{"cells": ["1", "2"]}]})
    model.examples.MergeFromString(b"\x12\x06\n\x011\n\x012" * 700_000)
    with pytest.raises(harmonium.HarmoniumError, match="--max-job-memory"):
        connect(small).ask({}, model)


def test_an_encoding_that_does_not_fit_is_noted_or_under_a_work_limit_refused():
    with Daemon("off", "--max-memory=8MB") as server:
        client, problem = connect(server), Problem(**wide_sums(40))
        with pytest.raises(harmonium.HarmoniumError, match=r"for .*claus.*--max-job-memory"):
            client.solve(problem, work_limit=2000)
        result = client.solve(problem, target=-1, stall_limit=0.3)
        assert "too little memory" in result.notes[0]


def test_unread_answers_stay_granted_and_give_way_to_another_caller(small):
    request = service_pb2.SolveRequest(problem=long_labels(1000, 10_000)).SerializeToString()
    with raw_calls(9, small.address, authorization="Bearer one") as calls:
        for count, call in enumerate(calls, 1):
            call.upload(request)
            last = small.next_log("solved", "refused")
            eventually(lambda count=count: small.metrics()[GRANTED] < count * 10.1e6)
        assert last["code"] == "RESOURCE_EXHAUSTED"
        assert 60e6 < small.metrics()[GRANTED] <= 100e6
        modest = harmonium.Client(small.address, token="two")
        assert len(modest.submit(Problem(**long_labels(1000, 7000))).result().labels) == 1000
    eventually(lambda: small.metrics()[GRANTED] == 0)


def test_a_caller_is_checked_before_its_request_is_read(small):
    with connect(small).start(TORUS, time_limit=3600) as run:
        progress = iter(run)
        next(progress)
        with raw_calls(16, small.address) as calls:
            for call in calls:
                assert b"bearer token" in call.await_end()
        with raw_calls(16, small.address, HEALTH) as calls:
            for call in calls:
                call.upload(bytes(10_000_000), declared=12_000_000)
                assert call.await_end() == b""
        with raw_calls(3, small.address, authorization="Bearer two") as calls:
            for call in calls:
                call.upload(bytes(10_000_000), declared=12_000_000)
            assert small.next_log("refused")
            assert connect(small, "two").solve(TORUS, work_limit=1).feasible
        with raw_calls(1, small.address, authorization="Bearer two") as (call,):
            call.upload(bytes(20_000_000), declared=2**31)
            assert b"--max-" in call.await_end()
        assert all(next(progress) for _ in range(3))


def test_a_checked_callers_connection_is_bounded_too(small):
    with grpc.insecure_channel(small.address) as channel:
        jobs = channel.unary_unary("/harmonium.v1.SolverService/ListJobs")
        assert jobs(b"", metadata=[("authorization", "Bearer one")]) == b""
        with pytest.raises(grpc.RpcError) as refusal:
            channel.unary_unary(HEALTH)(bytes(400_000_000))
        assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE


def test_a_job_with_a_large_answer_goes_on_after_a_restart(tmp_path):
    points = np.random.default_rng(0).random((200, 2))
    problem = harmonium.tour(points, names=[f"{k:0500}" for k in range(200)])
    with Daemon(tmp_path / "store.db", "--max-memory=100MB") as server:
        job = connect(server).submit(problem, solution_count=250, time_limit=3600)
        next(progress for progress in job.watch() if progress.work > 300)
        assert server.stop() == 0
    with Daemon(tmp_path / "store.db", "--max-memory=100MB") as server:
        job = connect(server).job(job.id)
        assert any(progress.sequence > 2**32 for progress in job.watch())
        assert len(job.cancel().result.solution.labels) == 200


def test_many_solutions_arrive_before_the_deadline(client):
    points = np.random.default_rng(0).random((3000, 2))
    problem = harmonium.tour(points, names=[f"stop {k:060}" for k in range(3000)])
    result = client.solve(problem, solution_count=1000, time_limit=3600, timeout=2)
    assert (result.status, result.stop_reason) == ("feasible", "deadline")


def test_an_async_client_may_be_made_outside_its_loop(server):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        client = pool.submit(harmonium.AsyncClient, server.address).result()

    async def main():
        async with client:
            return await client.solve(TORUS, work_limit=1)

    assert asyncio.run(main()).feasible
