"""The blocking client."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, Unpack

import grpc

from harmonium import _calls
from harmonium._calls import CompleteOptions, Options, Patience, Solvable
from harmonium._errors import HarmoniumError, translated
from harmonium._results import Result
from harmonium._tables import ModelSource, to_frame
from harmonium.v1 import job_pb2, model_pb2, service_pb2
from harmonium.v1.result_pb2 import Progress

if TYPE_CHECKING:
    import pandas as pd

OnProgress = Callable[[Progress], object]


class Run:
    """A solve that is under way. Iterate over its progress, and then take its result. Leaving its
    `with` block cancels it."""

    def __init__(self, call: Any) -> None:
        self._call = call
        self._result: Result | None = None

    def __iter__(self) -> Iterator[Progress]:
        with translated():
            for response in self._call:
                if response.HasField("result"):
                    self._result = Result(response.result)
                else:
                    yield response.progress

    def result(self, on_progress: OnProgress | None = None) -> Result:
        if self._result is None:
            for progress in self:
                if on_progress:
                    on_progress(progress)
        if self._result is None:
            raise HarmoniumError(grpc.StatusCode.CANCELLED, "the run ended without a result")
        return self._result

    def cancel(self) -> None:
        self._call.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


@dataclass
class Job:
    """A durable job, which goes on whatever happens to this program."""

    client: "Client"
    id: str

    def get(self) -> job_pb2.Job:
        job: job_pb2.Job = self.client._retried("GetJob", job_pb2.GetJobRequest(id=self.id))
        return job

    def cancel(self) -> job_pb2.Job:
        job: job_pb2.Job = self.client._retried("CancelJob", job_pb2.CancelJobRequest(id=self.id))
        return job

    def delete(self) -> None:
        self.client._retried("DeleteJob", job_pb2.DeleteJobRequest(id=self.id))

    def _events(self, timeout: float | None) -> Iterator[job_pb2.WatchJobResponse]:
        request = job_pb2.WatchJobRequest(id=self.id)
        patience = Patience(self.client, timeout)
        while True:
            call = self.client._start("WatchJob", request, patience.timeout)
            try:
                with translated():
                    if "harmonium-watching" in dict(tuple((call.initial_metadata()) or ())):
                        patience.renew()
                    for response in call:
                        request.after_sequence = (
                            response.progress.sequence or request.after_sequence
                        )
                        yield response
                return
            except HarmoniumError as error:
                time.sleep(patience.pause_after(error))
            finally:
                call.cancel()

    def watch(self, timeout: float | None = None) -> Iterator[Progress]:
        """Its progress until it ends. After a break it attaches again, and repeats nothing."""
        for event in self._events(timeout):
            if event.HasField("progress"):
                yield event.progress

    def result(self, on_progress: OnProgress | None = None, timeout: float | None = None) -> Result:
        """Waits for its end. A cancelled job has its best solution, and a failed one raises."""
        job = job_pb2.Job()
        for event in self._events(timeout):
            job = event.job
            if on_progress and event.HasField("progress"):
                on_progress(event.progress)
        return _calls.result_of(job)


class Client(_calls.Connection):
    """A connection to a server. Threads may share it."""

    _channels = grpc

    def close(self) -> None:
        if channel := self._channel_to_close():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _unary(self, method: str, request: Any, timeout: float | None = None) -> Any:
        with translated():
            return self._start(method, request, timeout)

    def _retried(self, method: str, request: Any) -> Any:
        patience = Patience(self)
        while True:
            try:
                return self._unary(method, request)
            except HarmoniumError as error:
                if patience.lost_only_its_answer(method, error):
                    return None
                time.sleep(patience.pause_after(error))

    def start(
        self, problem: Solvable, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> Run:
        """With a timeout, the best answer so far arrives before it is up."""
        request = service_pb2.SolveRequest(**_calls.solve_fields(problem, options))
        return Run(self._start("Solve", request, timeout))

    def solve(
        self,
        problem: Solvable,
        *,
        on_progress: OnProgress | None = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Result:
        with self.start(problem, timeout=timeout, **options) as run:
            return run.result(on_progress)

    def submit(
        self,
        problem: Solvable,
        *,
        request_id: str | None = None,
        priority: int = 0,
        labels: Mapping[str, str] | None = None,
        **options: Unpack[Options],
    ) -> Job:
        request = _calls.job_request(problem, options, request_id, priority, labels)
        return Job(self, (self._retried("CreateJob", request)).id)

    def job(self, id: str) -> Job:
        return Job(self, id)

    def jobs(
        self, states: Sequence[str] = (), labels: Mapping[str, str] | None = None
    ) -> Iterator[job_pb2.Job]:
        """Newest first, in any of the states, such as "queued", and with all of the labels."""
        request = _calls.list_request(states, labels)
        while True:
            page = self._retried("ListJobs", request)
            yield from page.jobs
            request.page_token = page.next_page_token
            if not request.page_token:
                return

    def ask(
        self,
        rows: "pd.DataFrame | Mapping[str, object]",
        model: "str | ModelSource",
        *,
        timeout: float | None = None,
        **options: Unpack[CompleteOptions],
    ) -> service_pb2.CompleteResponse:
        """The whole answer for a table or for one row: probabilities, ties and reasons. The model
        is a stored one's name, a DataFrame of examples, a Path, or a CompletionModel."""
        request = _calls.complete_request(rows, model, **options)
        response: service_pb2.CompleteResponse = self._unary("Complete", request, timeout)
        return response

    def complete(
        self,
        frame: "pd.DataFrame",
        model: "str | ModelSource | None" = None,
        *,
        confidence: bool = False,
        timeout: float | None = None,
        **options: Unpack[CompleteOptions],
    ) -> "pd.DataFrame":
        """A copy with its gaps filled. Without a model, it learns from the table itself."""
        options["support_count"] = 0
        response = self.ask(frame, frame if model is None else model, timeout=timeout, **options)
        return to_frame(frame, response, confidence)

    def create_model(
        self, name: str, source: "str | ModelSource", **options: Unpack[CompleteOptions]
    ) -> model_pb2.Model:
        """Learns or checks a model, and stores it. A string is a file's path."""
        call = self._start("CreateModel", _calls.model_request(name, source, **options))
        try:
            with translated():
                model: model_pb2.Model = [response.model for response in call][-1]
                return model
        finally:
            call.cancel()

    def model(self, name: str) -> model_pb2.Model:
        model: model_pb2.Model = self._retried("GetModel", model_pb2.GetModelRequest(name=name))
        return model

    def models(self) -> Iterator[model_pb2.Model]:
        request = model_pb2.ListModelsRequest()
        while True:
            page = self._retried("ListModels", request)
            yield from page.models
            request.page_token = page.next_page_token
            if not request.page_token:
                return

    def delete_model(self, name: str) -> None:
        self._unary("DeleteModel", model_pb2.DeleteModelRequest(name=name))
