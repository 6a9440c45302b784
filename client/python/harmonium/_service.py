"""What each of the clients' methods does, written once. _steps.py explains the generators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, Unpack

import grpc

from harmonium import _calls
from harmonium._calls import CompleteOptions, Connection, Options, Patience, Solvable
from harmonium._errors import HarmoniumError
from harmonium._results import Result
from harmonium._steps import Item, Steps, Stream, next_response, outcome_of, pause
from harmonium._tables import ModelSource, to_frame
from harmonium.v1 import job_pb2, model_pb2, service_pb2
from harmonium.v1.result_pb2 import Progress

if TYPE_CHECKING:
    import pandas as pd

OnProgress = Callable[[Progress], object]


class BaseRun:
    def __init__(self, call: Any) -> None:
        self._call = call
        self._result: Result | None = None

    def cancel(self) -> None:
        self._call.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


RunT = TypeVar("RunT", bound=BaseRun)
JobT = TypeVar("JobT")
ClientT = TypeVar("ClientT", bound=Connection)


@dataclass
class BaseJob(Generic[ClientT]):
    client: ClientT
    id: str


class BaseClient(Connection, Generic[RunT, JobT]):
    _run_type: Callable[[Any], RunT]
    _job_type: Callable[[Any, str], JobT]

    def start(
        self, problem: Solvable, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> RunT:
        """With a timeout, the best answer so far arrives before it is up."""
        request = service_pb2.SolveRequest(**_calls.solve_fields(problem, options))
        return self._run_type(self._start("Solve", request, timeout))

    def job(self, id: str) -> JobT:
        return self._job_type(self, id)


def _once(
    client: Connection, method: str, request: Any, timeout: float | None = None
) -> Steps[Any]:
    return (yield outcome_of(lambda: client._start(method, request, timeout)))


def _retried(client: Connection, method: str, request: Any) -> Steps[Any]:
    patience = Patience(client)
    while True:
        try:
            return (yield from _once(client, method, request))
        except HarmoniumError as error:
            if patience.lost_only_its_answer(method, error):
                return None
            yield pause(patience.pause_after(error))


def _pages(client: Connection, method: str, request: Any, field: str) -> Stream[Any]:
    while True:
        page = yield from _retried(client, method, request)
        for each in getattr(page, field):
            yield Item(each)
        request.page_token = page.next_page_token
        if not request.page_token:
            return


def _report(progress: Progress, on_progress: OnProgress | None) -> Item[Progress]:
    if on_progress:
        on_progress(progress)
    return Item(progress)


def run_progress(run: BaseRun, on_progress: OnProgress | None = None) -> Stream[Progress]:
    while (response := (yield next_response(run._call))) is not None:
        if response.HasField("result"):
            run._result = Result(response.result)
        else:
            yield _report(response.progress, on_progress)


def run_result(run: BaseRun, on_progress: OnProgress | None = None) -> Steps[Result]:
    if run._result is None:
        yield from run_progress(run, on_progress)
    if run._result is None:
        raise HarmoniumError(grpc.StatusCode.CANCELLED, "the run ended without a result")
    return run._result


def solve(
    client: BaseClient[Any, Any],
    problem: Solvable,
    *,
    on_progress: OnProgress | None = None,
    timeout: float | None = None,
    **options: Unpack[Options],
) -> Steps[Result]:
    with client.start(problem, timeout=timeout, **options) as run:
        return (yield from run_result(run, on_progress))


def submit(
    client: BaseClient[Any, JobT],
    problem: Solvable,
    *,
    request_id: str | None = None,
    priority: int = 0,
    labels: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Steps[JobT]:
    request = _calls.job_request(problem, options, request_id, priority, labels)
    return client.job((yield from _retried(client, "CreateJob", request)).id)


def list_jobs(
    client: Connection, states: Sequence[str] = (), labels: Mapping[str, str] | None = None
) -> Stream[job_pb2.Job]:
    """Newest first, in any of the states, such as "queued", and with all of the labels."""
    return _pages(client, "ListJobs", _calls.list_request(states, labels), "jobs")


def get_job(job: BaseJob[Any]) -> Steps[job_pb2.Job]:
    return _retried(job.client, "GetJob", job_pb2.GetJobRequest(id=job.id))


def cancel_job(job: BaseJob[Any]) -> Steps[job_pb2.Job]:
    return _retried(job.client, "CancelJob", job_pb2.CancelJobRequest(id=job.id))


def delete_job(job: BaseJob[Any]) -> Steps[None]:
    yield from _retried(job.client, "DeleteJob", job_pb2.DeleteJobRequest(id=job.id))


def _follow(
    job: BaseJob[Any], on_progress: OnProgress | None, timeout: float | None
) -> Steps[job_pb2.Job]:
    """Reports the job's progress, across breaks, and returns the job as it ended."""
    request = job_pb2.WatchJobRequest(id=job.id)
    patience = Patience(job.client, timeout)
    last = job_pb2.Job()
    call = None
    try:
        while True:
            # The report stays outside, so that a callback's own error is never taken for a break.
            try:
                if call is None:
                    call = job.client._start("WatchJob", request, patience.timeout)
                    metadata = yield outcome_of(call.initial_metadata)
                    if "harmonium-watching" in dict(tuple(metadata or ())):
                        patience.renew()
                response = yield next_response(call)
            except HarmoniumError as error:
                call = None
                yield pause(patience.pause_after(error))
                continue
            if response is None:
                return last
            last = response.job
            if response.HasField("progress"):
                request.after_sequence = response.progress.sequence or request.after_sequence
                yield _report(response.progress, on_progress)
    finally:
        if call is not None:
            call.cancel()


def watch_job(job: BaseJob[Any], timeout: float | None = None) -> Stream[Progress]:
    """Its progress until it ends. After a break it attaches again, and repeats nothing."""
    return _follow(job, None, timeout)


def job_result(
    job: BaseJob[Any], on_progress: OnProgress | None = None, timeout: float | None = None
) -> Steps[Result]:
    """Waits for its end. A cancelled job has its best solution, and a failed one raises."""
    return _calls.result_of((yield from _follow(job, on_progress, timeout)))


def ask(
    client: Connection,
    rows: "pd.DataFrame | Mapping[str, object]",
    model: "str | ModelSource",
    *,
    timeout: float | None = None,
    **options: Unpack[CompleteOptions],
) -> Steps[service_pb2.CompleteResponse]:
    """The whole answer for a table or for one row: probabilities, ties and reasons. The model is a
    stored one's name, a DataFrame of examples, a Path, or a CompletionModel."""
    return _once(client, "Complete", _calls.complete_request(rows, model, **options), timeout)


def complete(
    client: Connection,
    frame: "pd.DataFrame",
    model: "str | ModelSource | None" = None,
    *,
    confidence: bool = False,
    timeout: float | None = None,
    **options: Unpack[CompleteOptions],
) -> Steps["pd.DataFrame"]:
    """A copy with its gaps filled. Without a model, it learns from the table itself."""
    options["support_count"] = 0
    source = frame if model is None else model
    response = yield from ask(client, frame, source, timeout=timeout, **options)
    return to_frame(frame, response, confidence)


def create_model(
    client: Connection, name: str, source: "str | ModelSource", **options: Unpack[CompleteOptions]
) -> Steps[model_pb2.Model]:
    """Learns or checks a model, and stores it. A string is a file's path."""
    call = client._start("CreateModel", _calls.model_request(name, source, **options))
    model = model_pb2.Model()
    try:
        while (response := (yield next_response(call))) is not None:
            model = response.model
    finally:
        call.cancel()
    return model


def get_model(client: Connection, name: str) -> Steps[model_pb2.Model]:
    return _retried(client, "GetModel", model_pb2.GetModelRequest(name=name))


def list_models(client: Connection) -> Stream[model_pb2.Model]:
    return _pages(client, "ListModels", model_pb2.ListModelsRequest(), "models")


def delete_model(client: Connection, name: str) -> Steps[None]:
    yield from _once(client, "DeleteModel", model_pb2.DeleteModelRequest(name=name))
