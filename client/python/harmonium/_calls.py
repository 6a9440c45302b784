"""The connection, the requests and the spacing of retries."""

import ipaddress
import os
import random
import re
import threading
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import grpc
import numpy as np
from google.protobuf import message_factory

from harmonium._constraints import Constraints
from harmonium._errors import HarmoniumError
from harmonium._expressions import Variable
from harmonium._problems import FilePath, problem_file
from harmonium._results import Result
from harmonium._tables import ModelSource, to_given, to_model, to_table
from harmonium.v1 import job_pb2, model_pb2, service_pb2
from harmonium.v1.options_pb2 import SolveOptions
from harmonium.v1.problem_pb2 import Problem

if TYPE_CHECKING:
    import pandas as pd

Solvable = Problem | Constraints | FilePath

_UNSET = -(2**31)  # In a warm start, as result.proto has it.
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 0.5


class Options(TypedDict, total=False):
    """As in SolveOptions, with times in seconds."""

    time_limit: float | None
    work_limit: int | None
    target: float | None
    gap_limit: float | None
    stall_limit: float | None
    seed: int | None
    threads: int | None
    solution_count: int | None
    progress_interval: float | None
    progress_solutions: bool
    method: str
    dynamics: Mapping[str, Any]
    warm_start: Result | Iterable[int] | Mapping[Any, int | str] | None  # By Variable or by name.


class CompleteOptions(TypedDict, total=False):
    time_limit: float | None
    seed: int
    completion_count: int
    support_count: int
    missing: Sequence[str]  # The cells that mean a gap, instead of the usual NA, null and so on.


def _fields(options: Mapping[str, Any]) -> dict[str, Any]:
    times = ("time_limit", "stall_limit", "progress_interval")
    given = {name: value for name, value in options.items() if value is not None}
    return {name: timedelta(seconds=float(v)) if name in times else v for name, v in given.items()}


def _markers(missing: Sequence[str] | None) -> Sequence[str]:
    """To the server, no markers at all would mean the usual ones."""
    if missing is None:
        return []
    return [missing] if isinstance(missing, str) else list(missing) or [""]


def _warm_start(
    start: Result | Iterable[int] | Mapping[Any, int | str], problem: Problem
) -> dict[str, Any]:
    if not isinstance(start, Mapping):
        return {"values": start.values if isinstance(start, Result) else start}
    start = {k: int(v) if isinstance(v, bool | np.bool_) else v for k, v in start.items()}
    if not problem.HasField("constraints") or not all(isinstance(v, Variable) for v in start):
        return {"labels": [f"{getattr(k, 'name', k)}={v}" for k, v in start.items()]}
    values = [_UNSET] * sum(len(g.names) or g.count for g in problem.constraints.variables)
    for variable, value in start.items():
        values[variable.index] = variable._stored(value)
    return {"values": values}


def solve_fields(problem: Solvable, options: Options) -> dict[str, Any]:
    if isinstance(problem, Constraints):
        problem = Problem(constraints=problem.problem)
    elif not isinstance(problem, Problem):
        problem = problem_file(problem)
    fields = _fields(options)
    start = fields.pop("warm_start", None)
    if "method" in fields:
        fields["method"] = "METHOD_" + fields["method"].upper().replace("-", "_")
    request: dict[str, Any] = {"problem": problem, "options": SolveOptions(**fields)}
    if start is not None:
        request["warm_start"] = _warm_start(start, problem)
    return request


def job_request(
    problem: Solvable,
    options: Options,
    request_id: str | None,
    priority: int,
    labels: Mapping[str, str] | None,
) -> job_pb2.CreateJobRequest:
    """It always has an id, which is what makes a retry safe."""
    fields = solve_fields(problem, options)
    return job_pb2.CreateJobRequest(
        **fields, request_id=request_id or uuid.uuid4().hex, priority=priority, labels=labels
    )


def list_request(
    states: Sequence[str], labels: Mapping[str, str] | None
) -> job_pb2.ListJobsRequest:
    return job_pb2.ListJobsRequest(
        page_size=1000, states=[f"STATE_{state.upper()}" for state in states], labels=labels
    )


def complete_request(
    rows: "pd.DataFrame | Mapping[str, object]",
    model: "str | ModelSource",
    **options: Unpack[CompleteOptions],
) -> service_pb2.CompleteRequest:
    missing = _markers(options.pop("missing", None))
    request = service_pb2.CompleteRequest(options=_fields(options), missing_markers=missing)
    if isinstance(model, str):
        request.model_name = model
    else:
        request.model.CopyFrom(to_model(model))
        request.model.missing_markers.extend(missing)
    if isinstance(rows, Mapping):
        request.given.update(to_given(rows))
    else:
        request.rows.CopyFrom(to_table(rows))
    return request


def model_request(
    name: str, source: "str | ModelSource", **options: Unpack[CompleteOptions]
) -> model_pb2.CreateModelRequest:
    model = to_model(Path(source) if isinstance(source, str) else source)
    missing = _markers(options.pop("missing", None))
    request = model_pb2.CreateModelRequest(name=name, model=model, options=_fields(options))
    request.model.missing_markers.extend(missing)
    return request


def result_of(job: job_pb2.Job) -> Result:
    if job.state == job_pb2.Job.STATE_FAILED:
        code = next(code for code in grpc.StatusCode if code.value[0] == job.error.code)
        raise HarmoniumError(code, f"job {job.id} failed: {job.error.message}")
    return Result(job.result)


class Patience:
    """Spaces the retries of a call that is safe to repeat."""

    def __init__(self, connection: "Connection", timeout: float | None = None) -> None:
        self._connection = connection
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self.repeated = False
        self.renew()

    def renew(self) -> None:
        self._give_up: float | None = None
        self._pause = _FIRST_PAUSE

    @property
    def timeout(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def pause_after(self, error: HarmoniumError) -> float:
        """How long to wait, or else it raises the error."""
        self._give_up = self._give_up or time.monotonic() + self._connection._retry_seconds
        if not error.retryable or self._connection._closed or time.monotonic() >= self._give_up:
            raise error
        # gRPC retries a name that failed to resolve ever more rarely; a new channel tries at once.
        if error.code == grpc.StatusCode.UNAVAILABLE and re.search("DNS|resolv", error.message):
            self._connection._link = None
        self.repeated = True
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return self._pause * random.uniform(0.5, 1)

    def lost_only_its_answer(self, method: str, error: HarmoniumError) -> bool:
        """Whether the error shows that an earlier try did what was asked."""
        return self.repeated and method == "DeleteJob" and error.code == grpc.StatusCode.NOT_FOUND


class _Link:
    """A channel, and the service's methods on it."""

    def __init__(self, channel: Any) -> None:
        self.channel = channel
        self.methods = {}
        service = service_pb2.DESCRIPTOR.services_by_name["SolverService"]
        for method in service.methods:
            make = channel.unary_stream if method.server_streaming else channel.unary_unary
            self.methods[method.name] = make(
                f"/{service.full_name}/{method.name}",
                request_serializer=lambda request: request.SerializeToString(),
                response_deserializer=message_factory.GetMessageClass(
                    method.output_type
                ).FromString,
            )


def _is_local(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or address.startswith("unix:")


class Connection:
    _channels: Any  # grpc or grpc.aio

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str | None = None,
        tls: bool = False,
        tls_ca: FilePath | None = None,
        tls_cert: FilePath | None = None,
        tls_key: FilePath | None = None,
        allow_plain_token: bool = False,
        retry_seconds: float = 60,
    ) -> None:
        """The token defaults to HARMONIUM_TOKEN. It goes without TLS only to loopback, unless that
        is allowed. Calls about jobs, and those that read models, outlast a server that is away or
        busy for `retry_seconds`."""
        token = (token or os.environ.get("HARMONIUM_TOKEN", "")).strip()
        if not all("!" <= letter <= "~" for letter in token):
            raise ValueError("a token is one word of printable ASCII")
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._retry_seconds = retry_seconds
        options = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.keepalive_time_ms", 20_000),
            ("grpc.http2.max_pings_without_data", 0),
            ("grpc.lb_policy_name", "round_robin"),
            # By default gRPC takes 30 s to look a name up again, and 20 s to give up on an address.
            ("grpc.dns_min_time_between_resolutions_ms", 250),
            ("grpc.min_reconnect_backoff_ms", 2000),
            ("grpc.initial_reconnect_backoff_ms", 200),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.enable_http_proxy", int(not _is_local(address))),
        ]
        pems = [path and Path(path).read_bytes() for path in (tls_ca, tls_key, tls_cert)]
        if tls or any(pems):
            if bool(tls_key) != bool(tls_cert):
                raise ValueError("tls_cert and tls_key go together")
            credentials = grpc.ssl_channel_credentials(*(pem or None for pem in pems))
            self._connect = partial(self._channels.secure_channel, address, credentials, options)
        elif token and not (allow_plain_token or _is_local(address)):
            raise ValueError(
                "the token would cross the network unencrypted; use TLS, or allow_plain_token"
            )
        else:
            self._connect = partial(self._channels.insecure_channel, address, options)
        # Made by the first call, since an asyncio channel belongs to the loop that it is made in.
        self._link: _Link | None = None
        self._closed = False
        self._linking = threading.Lock()

    def _method(self, name: str) -> Any:
        with self._linking:
            if self._closed:
                raise ValueError("the client is closed")
            link = self._link = self._link or _Link(self._connect())
        return link.methods[name]

    def _start(self, method: str, request: Any, timeout: float | None = None) -> Any:
        return self._method(method)(request, timeout=timeout, metadata=self._metadata)

    def _channel_to_close(self) -> Any:
        with self._linking:
            self._closed = True
            return self._link and self._link.channel
