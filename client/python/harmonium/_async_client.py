"""The asyncio client. Its methods are those of the blocking one, which describes them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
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


class AsyncRun:
    def __init__(self, call: Any) -> None:
        self._call = call
        self._result: Result | None = None

    async def __aiter__(self) -> AsyncIterator[Progress]:
        try:
            with translated():
                async for response in self._call:
                    if response.HasField("result"):
                        self._result = Result(response.result)
                    else:
                        yield response.progress
        except asyncio.CancelledError:
            # gRPC raises this for a cancelled call too, which must not end the caller's task.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise HarmoniumError(grpc.StatusCode.CANCELLED, "the run was cancelled") from None

    async def result(self, on_progress: OnProgress | None = None) -> Result:
        if self._result is None:
            async for progress in self:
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
class AsyncJob:
    client: "AsyncClient"
    id: str

    async def get(self) -> job_pb2.Job:
        job: job_pb2.Job = await self.client._retried("GetJob", job_pb2.GetJobRequest(id=self.id))
        return job

    async def cancel(self) -> job_pb2.Job:
        job: job_pb2.Job = await self.client._retried(
            "CancelJob", job_pb2.CancelJobRequest(id=self.id)
        )
        return job

    async def delete(self) -> None:
        await self.client._retried("DeleteJob", job_pb2.DeleteJobRequest(id=self.id))

    async def _events(self, timeout: float | None) -> AsyncIterator[job_pb2.WatchJobResponse]:
        request = job_pb2.WatchJobRequest(id=self.id)
        patience = Patience(self.client, timeout)
        while True:
            call = self.client._start("WatchJob", request, patience.timeout)
            try:
                with translated():
                    if "harmonium-watching" in dict(tuple((await call.initial_metadata()) or ())):
                        patience.renew()
                    async for response in call:
                        request.after_sequence = (
                            response.progress.sequence or request.after_sequence
                        )
                        yield response
                return
            except HarmoniumError as error:
                await asyncio.sleep(patience.pause_after(error))
            finally:
                call.cancel()

    async def watch(self, timeout: float | None = None) -> AsyncIterator[Progress]:
        async for event in self._events(timeout):
            if event.HasField("progress"):
                yield event.progress

    async def result(
        self, on_progress: OnProgress | None = None, timeout: float | None = None
    ) -> Result:
        job = job_pb2.Job()
        async for event in self._events(timeout):
            job = event.job
            if on_progress and event.HasField("progress"):
                on_progress(event.progress)
        return _calls.result_of(job)


class AsyncClient(_calls.Connection):
    _channels = grpc.aio

    async def close(self) -> None:
        if channel := self._channel_to_close():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _unary(self, method: str, request: Any, timeout: float | None = None) -> Any:
        with translated():
            return await self._start(method, request, timeout)

    async def _retried(self, method: str, request: Any) -> Any:
        patience = Patience(self)
        while True:
            try:
                return await self._unary(method, request)
            except HarmoniumError as error:
                if patience.lost_only_its_answer(method, error):
                    return None
                await asyncio.sleep(patience.pause_after(error))

    def start(
        self, problem: Solvable, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> AsyncRun:
        request = service_pb2.SolveRequest(**_calls.solve_fields(problem, options))
        return AsyncRun(self._start("Solve", request, timeout))

    async def solve(
        self,
        problem: Solvable,
        *,
        on_progress: OnProgress | None = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Result:
        with self.start(problem, timeout=timeout, **options) as run:
            return await run.result(on_progress)

    async def submit(
        self,
        problem: Solvable,
        *,
        request_id: str | None = None,
        priority: int = 0,
        labels: Mapping[str, str] | None = None,
        **options: Unpack[Options],
    ) -> AsyncJob:
        request = _calls.job_request(problem, options, request_id, priority, labels)
        return AsyncJob(self, (await self._retried("CreateJob", request)).id)

    def job(self, id: str) -> AsyncJob:
        return AsyncJob(self, id)

    async def jobs(
        self, states: Sequence[str] = (), labels: Mapping[str, str] | None = None
    ) -> AsyncIterator[job_pb2.Job]:
        request = _calls.list_request(states, labels)
        while True:
            page = await self._retried("ListJobs", request)
            for each in page.jobs:
                yield each
            request.page_token = page.next_page_token
            if not request.page_token:
                return

    async def ask(
        self,
        rows: "pd.DataFrame | Mapping[str, object]",
        model: "str | ModelSource",
        *,
        timeout: float | None = None,
        **options: Unpack[CompleteOptions],
    ) -> service_pb2.CompleteResponse:
        request = _calls.complete_request(rows, model, **options)
        response: service_pb2.CompleteResponse = await self._unary("Complete", request, timeout)
        return response

    async def complete(
        self,
        frame: "pd.DataFrame",
        model: "str | ModelSource | None" = None,
        *,
        confidence: bool = False,
        timeout: float | None = None,
        **options: Unpack[CompleteOptions],
    ) -> "pd.DataFrame":
        options["support_count"] = 0
        response = await self.ask(
            frame, frame if model is None else model, timeout=timeout, **options
        )
        return to_frame(frame, response, confidence)

    async def create_model(
        self, name: str, source: "str | ModelSource", **options: Unpack[CompleteOptions]
    ) -> model_pb2.Model:
        call = self._start("CreateModel", _calls.model_request(name, source, **options))
        try:
            with translated():
                model: model_pb2.Model = [response.model async for response in call][-1]
                return model
        finally:
            call.cancel()

    async def model(self, name: str) -> model_pb2.Model:
        model: model_pb2.Model = await self._retried(
            "GetModel", model_pb2.GetModelRequest(name=name)
        )
        return model

    async def models(self) -> AsyncIterator[model_pb2.Model]:
        request = model_pb2.ListModelsRequest()
        while True:
            page = await self._retried("ListModels", request)
            for each in page.models:
                yield each
            request.page_token = page.next_page_token
            if not request.page_token:
                return

    async def delete_model(self, name: str) -> None:
        await self._unary("DeleteModel", model_pb2.DeleteModelRequest(name=name))
