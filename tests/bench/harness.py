"""A real server on loopback, the public instances, and tables."""

import csv
import lzma
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import harmonium
from harmonium.v1 import service_pb2
from support.programs import Daemon

T = TypeVar("T")


@dataclass
class Instance:
    path: Path
    format: str
    best_known: float  # Infinite where there is no solution.

    @property
    def name(self) -> str:
        return re.sub(
            r"(\.(txt|mc|rud|sparse|a?tsp|w?cnf|col|wcsp|dat|uai|xz))+$", "", self.path.name
        )

    def read(self) -> bytes:
        data = self.path.read_bytes()
        return lzma.decompress(data) if self.path.suffix == ".xz" else data

    def as_problem(self) -> dict[str, Any]:
        return {"file": {"format": self.format, "data": self.read()}}


def data_folder() -> Path:
    return Path(os.environ["HARMONIUM_DATA"])


def instances(*formats: str) -> dict[str, Instance]:
    data = data_folder()
    rows = csv.DictReader((data / "INDEX.tsv").read_text().splitlines(), delimiter="\t")
    found = [
        Instance(
            data / row["file"], row["format"], float(row["best_known"].replace("infeasible", "inf"))
        )
        for row in rows
        if row["format"] in formats
    ]
    return {instance.name: instance for instance in found}


class Server(Daemon):
    """A server of its own, with raw calls for timing and the Python client for the rest."""

    def __init__(self, *flags: object, store: object = None, **options: Any) -> None:
        self.folder = tempfile.TemporaryDirectory()
        store = store or Path(self.folder.name, "store.db")
        super().__init__(store, *(flags or ["--workers=2"]), **options)
        self.client = harmonium.Client(self.address)
        self.stream = self.method("Solve")

    def method(self, name: str) -> Any:
        return self.client._method(name)

    def request(self, problem: Any, seconds: float | None = None, **options: Any) -> Any:
        if seconds is not None:
            options["time_limit"] = timedelta(seconds=seconds)
        return service_pb2.SolveRequest(problem=problem, options=options)

    def timed(self, request: Any) -> tuple[Any, float]:
        """The result, and the wall time that the caller waited for it."""
        start = time.perf_counter()
        *_, last = self.stream(request)
        return last.result, time.perf_counter() - start

    def solve(self, problem: Any, seconds: float | None = None, **options: Any) -> Any:
        return self.timed(self.request(problem, seconds, **options))[0]


def timed(call: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.2f} ms" if seconds < 0.01 else f"{1000 * seconds:.0f} ms"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
