"""Real servers on loopback, for the tests and the benchmarks."""

import json
import os
import queue
import shutil
import socket
import subprocess
import tempfile
import threading
import urllib.request
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ.get("HARMONIUM_BIN", ROOT / "build/bin"))


def tool(name: str) -> str | None:
    """A program that ./run has unpacked, or else one on the path."""
    folders = [ROOT / "build/tools" / inside for inside in ("usr/bin", "usr/sbin", "conda/bin")]
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def fetch(url: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return str(response.read().decode())


def certificate(
    folder: Path, name: str, authority: tuple[Path, Path] | None = None
) -> tuple[Path, Path]:
    """Returns the paths of a new certificate and its key."""
    paths = folder / f"{name}.pem", folder / f"{name}.key"
    command: list[str | Path] = [
        "openssl",
        "req",
        "-x509",
        "-nodes",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
    ]
    command += ["-subj", f"/CN={name}", "-out", paths[0], "-keyout", paths[1]]
    if authority:
        command += ["-CA", authority[0], "-CAkey", authority[1]]
        command += ["-addext", "basicConstraints=CA:FALSE"]
    if name.startswith("server"):
        command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    if name.endswith("ing"):  # A Windows principal, which gRPC can't read.
        command += ["-addext", f"subjectAltName=otherName:1.3.6.1.4.1.311.20.2.3;UTF8:{name}"]
    subprocess.run(command, check=True, capture_output=True)
    return paths


class Daemon:
    def __init__(self, store: object, *arguments: object, **options: Any) -> None:
        settings = {"LISTEN": "127.0.0.1:0", "METRICS_LISTEN": "127.0.0.1:0", "STORE": str(store)}
        self.process = subprocess.Popen(
            [BIN / "harmoniumd", *map(str, arguments)],
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {f"HARMONIUM_{name}": value for name, value in settings.items()},
            **options,
        )
        self.log: list[str] = []
        self._unread: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=self._read_log, daemon=True).start()
        self.started = self.next_log("listening", "start_failed")
        self.address = f"127.0.0.1:{self.started.get('port')}"

    def _read_log(self) -> None:
        for line in self.process.stderr or ():
            self.log.append(line)
            self._unread.put(line)

    def next_log(self, *events: str) -> dict[str, Any]:
        while True:
            entry: dict[str, Any] = json.loads(self._unread.get(timeout=60))
            if entry["event"] in events or (not events and entry["event"] != "library"):
                return entry

    def metrics_text(self) -> str:
        return fetch(f"http://127.0.0.1:{self.started['metrics_port']}/metrics")

    def metrics(self) -> dict[str, float]:
        lines = (line for line in self.metrics_text().splitlines() if not line.startswith("#"))
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}

    def megabytes(self, field: str = "VmHWM") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1000

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(timeout=30)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Postgres:
    """A database of its own, from the system's programs."""

    def __init__(self) -> None:
        self._bin = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self._folder = Path(tempfile.mkdtemp(prefix="harmonium-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self._running = False
        self.url = f"postgresql://tester@127.0.0.1:{self._port}/postgres"
        self._run(
            "initdb",
            "--no-sync",
            "-A",
            "trust",
            "-U",
            "tester",
            "-E",
            "UTF8",
            "--no-locale",
            "data",
        )

    def _run(self, program: str, *arguments: str) -> str:
        return subprocess.run(
            [self._bin / program, *arguments],
            cwd=self._folder,
            user=self._user,
            check=True,
            capture_output=True,
            text=True,
        ).stdout

    def start(self) -> None:
        if not self._running:
            settings = f"-h 127.0.0.1 -p {self._port} -k {self._folder}"
            self._run("pg_ctl", "-D", "data", "-l", "log", "-o", settings, "-w", "start")
        self._running = True

    def crash(self) -> None:
        if self._running:
            self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")
        self._running = False

    def query(self, sql: str) -> str:
        return self._run("psql", "-XAt", "-c", sql, self.url).strip()

    def empty(self) -> None:
        self.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self._folder)
