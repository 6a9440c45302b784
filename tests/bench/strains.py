"""Each shape of request that takes far more memory than its size, against a server of its own."""

import collections
import concurrent.futures
import contextlib
import json
import time
from collections.abc import Callable, Iterator

import numpy as np

import harmonium
from bench.harness import Server
from harmonium.v1.completion_pb2 import CompletionModel
from harmonium.v1.job_pb2 import GetJobRequest, WatchJobRequest
from harmonium.v1.problem_pb2 import Problem
from harmonium.v1.service_pb2 import SolveRequest
from support.hazards import HEALTH, SOLVE, long_labels, raw_calls, wide_sums

LIMIT_MB = 175

# A shape makes its calls, and gives the outcome of each.
Outcomes = Iterator[str]


def outcome(call: Callable[..., object], *arguments: object, **options: object) -> str:
    try:
        call(*arguments, **options)
    except harmonium.HarmoniumError as error:
        return "refused" if error.code.name == "RESOURCE_EXHAUSTED" else error.code.name
    return "answered"


def growing(call: Callable[[int], object], size: int) -> Outcomes:
    """Ever larger, two at a time, until it is refused. The last to be answered comes nearest."""
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        while True:
            both = list(pool.map(outcome, [call] * 2, [size] * 2))
            yield from both
            if "answered" not in both:
                return
            size = size * 3 // 2 + 1


def labelled_answers(server: Server) -> Outcomes:
    problem = Problem(**long_labels(1000, 4000))
    return growing(lambda n: server.client.solve(problem, solution_count=n, time_limit=0.3), 2)


def stored_answers(server: Server) -> Outcomes:
    def run(size: int) -> None:
        server.client.submit(Problem(**long_labels(1000, size))).result()

    return growing(run, 4000)


def samples(server: Server) -> Outcomes:
    problem = Problem(quadratic={"form": "FORM_ISING", "variable_count": 1000})

    def run(count: int) -> None:
        dynamics = {"temperatures": [1], "sample_count": count, "sweeps": 1}
        server.client.solve(problem, method="sampling", dynamics=dynamics)

    return growing(run, 1000)


def unread(server: Server, method: str, request: bytes) -> Outcomes:
    with raw_calls(25, server.address, SOLVE.removesuffix("Solve") + method) as calls:
        for call in calls:
            call.upload(request)
            time.sleep(0.1)
        yield from ["unread"] * len(calls)


def unread_results(server: Server) -> Outcomes:
    return unread(
        server, "Solve", SolveRequest(problem=long_labels(1000, 20_000)).SerializeToString()
    )


def unread_jobs(server: Server) -> Outcomes:
    job = server.client.submit(Problem(**long_labels(1000, 20_000)))
    job.result()
    yield from unread(server, "WatchJob", WatchJobRequest(id=job.id).SerializeToString())
    yield from unread(server, "GetJob", GetJobRequest(id=job.id).SerializeToString())


def proto_tables(server: Server) -> Outcomes:
    def run(rows: int) -> None:
        model = CompletionModel(examples={"columns": ["a", "b"]})
        model.examples.MergeFromString(b"\x12\x06\n\x011\n\x012" * rows)
        server.client.ask({}, model)

    return growing(run, 50_000)


def csv_tables(server: Server) -> Outcomes:
    def run(rows: int) -> None:
        server.client.ask(
            {}, CompletionModel(file={"format": "csv", "text": "a,b\n" + "1,2\n" * rows})
        )

    return growing(run, 100_000)


def json_files(server: Server) -> Outcomes:
    def run(count: int) -> None:
        model = {
            "variables": [{"names": ["a"]}],
            "constraints": [{"over": ["a"], "clause": {}}] * count,
        }
        server.client.solve(
            Problem(file={"format": "json", "text": json.dumps({"constraints": model})})
        )

    return growing(run, 20_000)


def encodings(server: Server) -> Outcomes:
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        for rows in (10, 25, 50):
            problem = Problem(**wide_sums(rows))
            yield from pool.map(
                lambda p: outcome(server.client.solve, p, time_limit=8), [problem] * 2
            )


def tours(server: Server) -> Outcomes:
    def run(stops: int) -> None:
        server.client.solve(
            harmonium.tour(np.random.default_rng(0).random((stops, 2))), time_limit=10
        )

    return growing(run, 10_000)


def slow_uploads(server: Server) -> Outcomes:
    with contextlib.ExitStack() as stack:
        for path in (SOLVE, HEALTH):
            for call in stack.enter_context(raw_calls(16, server.address, path)):
                yield "sent" if call.upload(bytes(15_000_000), declared=20_000_000) else "refused"


SHAPES: dict[str, Callable[[Server], Outcomes]] = {
    "Many solutions with long labels": labelled_answers,
    "Long labels in durable jobs": stored_answers,
    "Many samples": samples,
    "Results of 20 MB that nobody reads": unread_results,
    "Watchers and readers of a 20 MB job, who don't read": unread_jobs,
    "A `Table` message of tiny cells": proto_tables,
    "A CSV table of tiny cells": csv_tables,
    "JSON with many small messages": json_files,
    "Sums with a large encoding as clauses": encodings,
    "Tours that breed a population": tours,
    "Uploads of 15 MB that never end": slow_uploads,
}


def rows() -> Iterator[list[str]]:
    for name, shape in SHAPES.items():
        with Server("--workers=2", f"--max-memory={LIMIT_MB}MB") as server:
            server.client = harmonium.Client(server.address, retry_seconds=2)
            counts = ", ".join(
                f"{n} {what}" for what, n in collections.Counter(shape(server)).items()
            )
            peak = server.megabytes()
            yield [name, f"{counts}; peak {peak:.0f} MB, {peak / LIMIT_MB:.2f} times the limit"]
