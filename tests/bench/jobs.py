"""The speed of durable jobs, stored models and watchers."""

import asyncio
import csv
import statistics
import time
from functools import partial
from typing import Any

import grpc

import harmonium
from bench.harness import Server, data_folder, milliseconds, table, timed
from harmonium.v1.job_pb2 import CreateJobRequest, WatchJobRequest
from harmonium.v1.service_pb2 import CompleteRequest
from support.programs import ROOT, Postgres

TORUS = harmonium.problem_file(ROOT / "examples/torus.maxcut")


async def submissions(address: str) -> float:
    request = CreateJobRequest(problem=harmonium.qubo([[-1, -4], [0, 2]]))
    async with harmonium.AsyncClient(address) as client:

        async def submit() -> None:
            for _ in range(150):
                await client._method("CreateJob")(request)

        start = time.perf_counter()
        await asyncio.gather(*(submit() for _ in range(64)))
        return 64 * 150 / (time.perf_counter() - start)


def work_rate(server: Server) -> float:
    before = server.metrics()["harmonium_work_total"]
    time.sleep(3)
    return server.metrics()["harmonium_work_total"] - before


async def watched(server: Server) -> tuple[float, float]:
    """The work rate with 1,000 watchers over that with none, and the memory that they take."""
    job = server.client.submit(TORUS, time_limit=40)
    await asyncio.sleep(4)
    alone, memory = [work_rate(server)], server.megabytes("VmRSS")
    async with harmonium.AsyncClient(server.address) as client:

        async def read(call: Any) -> None:
            async for _ in call:
                pass

        calls = [client._method("WatchJob")(WatchJobRequest(id=job.id)) for _ in range(1000)]
        readers = [asyncio.create_task(read(call)) for call in calls[100:]]
        await asyncio.sleep(1)
        assert server.metrics()["harmonium_watchers"] == 1000
        rate = await asyncio.to_thread(work_rate, server)
        memory = server.megabytes("VmRSS") - memory
        for reader in readers:
            reader.cancel()
    alone.append(work_rate(server))
    job.cancel()
    return rate / statistics.mean(alone), memory


def jobs_per_second(database: Postgres, replicas: int) -> float:
    database.empty()
    servers = [Server("--workers=1", store=database.url) for _ in range(replicas)]
    try:
        start = time.perf_counter()
        jobs = [servers[0].client.submit(TORUS, time_limit=0.12) for _ in range(40)]
        for job in reversed(jobs):
            job.result()
        return len(jobs) / (time.perf_counter() - start)
    finally:
        for server in servers:
            server.kill()


def measure(server: Server) -> str:
    stem = data_folder() / "completion/tables/mushroom"
    server.client.create_model("mushroom", f"{stem}.train.csv")
    rows = csv.DictReader(stem.with_suffix(".query.csv").read_text().splitlines())
    asks = [
        partial(server.method("Complete"), CompleteRequest(model_name="mushroom", given=row))
        for row in rows
    ]
    check: Any = grpc.insecure_channel(server.address).unary_unary("/grpc.health.v1.Health/Check")
    health = partial(check, b"")
    pairs = [(timed(ask)[1], timed(health)[1]) for ask in asks * 2]
    one, empty = (statistics.median(side) for side in zip(*pairs, strict=True))
    busy = [server.client.submit(TORUS, time_limit=60) for _ in range(2)]
    time.sleep(0.2)
    crowded = statistics.quantiles([timed(ask)[1] for ask in asks], n=100)[-1]
    for job in busy:
        job.cancel()
    slowing, memory = asyncio.run(watched(server))
    on_sqlite = asyncio.run(submissions(server.address))
    server.kill()
    with Postgres() as database:
        with Server(store=database.url) as replica:
            on_postgres = asyncio.run(submissions(replica.address))
        gain = jobs_per_second(database, 2) / jobs_per_second(database, 1)
    return table(
        ["Measurement", "Result"],
        [
            [
                "One row of stored mushroom; an empty health call: medians",
                f"{1e6 * one:.0f} µs; {1e6 * empty:.0f} µs",
            ],
            [
                "The same row with every worker on a 60 s job: 99th percentile",
                milliseconds(crowded),
            ],
            [
                "1,000 watchers, 100 of them not reading: work done; memory taken",
                f"{slowing:.0%}; {memory:.0f} MB",
            ],
            [
                "Submissions a second from 64 callers: SQLite; PostgreSQL",
                f"{on_sqlite:,.0f}; {on_postgres:,.0f}",
            ],
            ["Jobs of 120 ms a second: two one-worker replicas over one", f"{gain:.2f}"],
        ],
    )
