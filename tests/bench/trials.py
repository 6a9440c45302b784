"""Kills and overload. These count outcomes, and time nothing."""

import asyncio
import collections
import contextlib
import json
import random
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse

import harmonium
from bench import strains
from bench.harness import Server, table
from support.programs import ROOT, Daemon, Postgres, free_port

TORUS = harmonium.problem_file(ROOT / "examples/torus.maxcut")
KILLS = 200
OVERLOAD_SECONDS = 300


def kills(store: object, replicas: int, restart_database: Callable[[], None]) -> str:
    flags = [
        ["--listen", f"127.0.0.1:{free_port()}", "--workers=1", "--lease=1s"]
        for _ in range(replicas)
    ]
    servers = [Daemon(store, *own) for own in flags]
    everyone = list(servers)
    clients = [harmonium.Client(server.address, retry_seconds=0) for server in servers]
    acknowledged: list[str] = []
    first_seen: dict[str, bytes] = {}
    over = threading.Event()

    def load(chooser: random.Random) -> None:
        while not over.wait(0.02):
            with contextlib.suppress(harmonium.HarmoniumError):
                acknowledged.append(
                    chooser.choice(clients)
                    .submit(TORUS, work_limit=chooser.choice([2, 10, 20, 110]))
                    .id
                )
                job = chooser.choice(clients).job(chooser.choice(acknowledged)).get()
                if job.HasField("result"):
                    first_seen.setdefault(job.id, job.result.SerializeToString())

    loader = threading.Thread(target=load, args=[random.Random(0)])
    loader.start()
    try:
        chooser = random.Random(1)
        for kill in range(KILLS):
            time.sleep(chooser.uniform(0, 0.6))
            k = chooser.randrange(replicas)
            servers[k].kill()
            servers[k] = Daemon(store, *flags[k])
            everyone.append(servers[k])
            if kill % 40 == 20:
                restart_database()
        over.set()
        loader.join()
        client = harmonium.Client(servers[0].address)
        results = {job: client.job(job).result(timeout=300) for job in acknowledged}
        repeated = sum(job.attempts > 1 for job in client.jobs())
    finally:
        over.set()
        for server in servers:
            server.kill()
    events = [
        json.loads(line) for server in everyone for line in server.log if line.endswith("}\n")
    ]
    endings = collections.Counter(e["job"] for e in events if e.get("outcome") == "succeeded")
    changed = {
        job for job, seen in first_seen.items() if results[job].message.SerializeToString() != seen
    }
    twice = changed | {job for job, count in endings.items() if count > 1}
    lost = sum(not result.feasible for result in results.values())
    counts = f"{len(results)} acknowledged, {repeated} run again"
    return f"{counts}, {lost} lost, {len(twice)} with two results"


async def overload(server: Server) -> str:
    """Two workers can do 10 of these a second, and get 100."""
    chooser = np.random.default_rng(0)
    places, weights = chooser.integers(5000, size=(2, 20_000)), chooser.normal(size=20_000)
    problem = harmonium.ising(scipy.sparse.coo_array((weights, tuple(places)), shape=(5000, 5000)))
    codes: collections.Counter[str] = collections.Counter()
    memory = []
    room = asyncio.Semaphore(1000)  # Or on a slow machine, unsent calls would fill its memory.
    async with harmonium.AsyncClient(server.address) as client, asyncio.TaskGroup() as calls:

        async def call() -> None:
            try:
                await client.solve(problem, time_limit=0.2)
                codes["OK"] += 1
            except harmonium.HarmoniumError as error:
                codes[error.code.name] += 1

        start = time.monotonic()
        for k in range(100 * OVERLOAD_SECONDS):
            await asyncio.sleep(start + k / 100 - time.monotonic())
            await room.acquire()
            calls.create_task(call()).add_done_callback(lambda _: room.release())
            if k % 100 == 0:
                memory.append(server.megabytes("VmRSS"))
    peaks = ", ".join(f"{max(fifth):.0f}" for fifth in np.array_split(memory, 5))
    return (
        ", ".join(f"{count:,} {code}" for code, count in codes.items())
        + f"; peak MB each minute: {peaks}"
    )


def measure(_: Server) -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = [[f"{KILLS} kills on SQLite", kills(Path(folder, "store.db"), 1, lambda: None)]]
    with Postgres() as database:

        def restart() -> None:
            database.crash()
            database.start()

        rows.append(
            [
                f"{KILLS} kills among three replicas, and 5 of PostgreSQL",
                kills(database.url, 3, restart),
            ]
        )
    with Server("--workers=2", "--max-memory=300MB") as server:
        rows.append(
            [
                "Ten times the capacity for 5 minutes, with `--max-memory 300MB`",
                asyncio.run(overload(server)),
            ]
        )
    return table(["Trial", "Outcome"], [*rows, *strains.rows()])
