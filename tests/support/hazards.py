"""Requests and connections that strain a server, for the tests and for the overload trial."""

import contextlib
import socket
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

SOLVE = "/harmonium.v1.SolverService/Solve"
HEALTH = "/grpc.health.v1.Health/Check"


def long_labels(variables: int, length: int) -> dict[str, Any]:
    """A small problem, each of whose many solutions takes `variables * length` bytes."""
    free = {"count": 10, "list": {"labels": ["a" * length, "b" * length]}}
    fixed = {"count": variables - 10, "list": {"labels": ["a" * length]}}
    return {"constraints": {"variables": [free, fixed]}}


def wide_sums(rows: int) -> dict[str, Any]:
    """A small problem with a large encoding as clauses."""
    random = np.random.default_rng(0)
    everything = {"variables": list(range(30))}
    weights = random.integers(1, 40, (rows, 30))
    planted = weights @ random.integers(2, size=30)
    sums = [
        {"packed": everything, "linear": {"coefficients": row.tolist(), "equals": int(total)}}
        for row, total in zip(weights, planted, strict=True)
    ]
    return {"constraints": {"variables": [{"count": 30}], "constraints": sums}}


class RawCall:
    """One call in bare HTTP/2, which sends and reads only when it is told to."""

    def __init__(self, address: str, path: str = SOLVE, **headers: str) -> None:
        host, port = address.rsplit(":", 1)
        self.socket = socket.create_connection((host, int(port)), timeout=60)
        self.socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self._send(4, 0, 0, b"")
        fields = {":method": "POST", ":scheme": "http", ":path": path, ":authority": host}
        fields |= {"content-type": "application/grpc", "te": "trailers"} | headers
        literals = (
            b"\0%c%b%c%b" % (len(n), n.encode(), len(v), v.encode()) for n, v in fields.items()
        )
        self._send(1, 4, 1, b"".join(literals))
        self._windows = {0: 65535, 1: 65535}
        self._initial = 65535
        self.trailers: bytes | None = None

    def _send(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        self.socket.sendall(struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload)

    def _read_frame(self) -> None:
        head = self.socket.recv(9, socket.MSG_WAITALL)
        if len(head) < 9:
            raise ConnectionResetError
        size_and_kind, flags, stream = struct.unpack(">IBI", head)
        size, kind = divmod(size_and_kind, 256)
        payload = b""
        while len(payload) < size:
            payload += self.socket.recv(size - len(payload))
        if kind == 8:
            self._windows[stream] += struct.unpack(">I", payload)[0]
        elif kind == 4 and not flags:
            initial = dict(struct.iter_unpack(">HI", payload)).get(4, self._initial)
            self._windows[1] += initial - self._initial
            self._initial = initial
            self._send(4, 1, 0, b"")
        elif kind == 6 and not flags:
            self._send(6, 1, 0, payload)
        elif kind == 3 or (kind == 1 and flags & 1):
            self.trailers = self.trailers or payload

    def upload(self, body: bytes, declared: int | None = None) -> bool:
        """Sends the start of a message of the declared size. False if the server won't have it."""
        rest = memoryview(struct.pack(">BI", 0, declared or len(body)) + body)
        with contextlib.suppress(ConnectionError):
            while rest and self.trailers is None:
                if (size := min(len(rest), 16384, *self._windows.values())) <= 0:
                    self._read_frame()
                    continue
                self._send(0, size == len(rest) and not declared, 1, bytes(rest[:size]))
                self._windows = {stream: left - size for stream, left in self._windows.items()}
                rest = rest[size:]
        return not rest

    def await_end(self) -> bytes:
        """The call's last headers, still packed, or nothing if its connection is closed."""
        with contextlib.suppress(ConnectionError):
            while self.trailers is None:
                self._read_frame()
        return self.trailers or b""


@contextlib.contextmanager
def raw_calls(
    count: int, address: str, path: str = SOLVE, **headers: str
) -> Iterator[list[RawCall]]:
    calls = [RawCall(address, path, **headers) for _ in range(count)]
    try:
        yield calls
    finally:
        for call in calls:
            call.socket.close()
