"""The blocking client and the asyncio client: two faces of the logic in _service.py."""

from typing import Self

import grpc

from harmonium import _service
from harmonium._service import BaseClient, BaseJob, BaseRun
from harmonium._steps import async_iterated, awaited, blocking, iterated


class Run(BaseRun):
    """A solve that is under way. Iterate over its progress, and then take its result. Leaving its
    `with` block cancels it."""

    __iter__ = iterated(_service.run_progress)
    result = blocking(_service.run_result)


class AsyncRun(BaseRun):
    """A Run for asyncio."""

    __aiter__ = async_iterated(_service.run_progress)
    result = awaited(_service.run_result)


class Job(BaseJob["Client"]):
    """A durable job, which goes on whatever happens to this program."""

    get = blocking(_service.get_job)
    cancel = blocking(_service.cancel_job)
    delete = blocking(_service.delete_job)
    watch = iterated(_service.watch_job)
    result = blocking(_service.job_result)


class AsyncJob(BaseJob["AsyncClient"]):
    """A Job for asyncio."""

    get = awaited(_service.get_job)
    cancel = awaited(_service.cancel_job)
    delete = awaited(_service.delete_job)
    watch = async_iterated(_service.watch_job)
    result = awaited(_service.job_result)


class Client(BaseClient[Run, Job]):
    """A connection to a server. Threads may share it."""

    _channels, _run_type, _job_type = grpc, Run, Job

    solve = blocking(_service.solve)
    submit = blocking(_service.submit)
    jobs = iterated(_service.list_jobs)
    ask = blocking(_service.ask)
    complete = blocking(_service.complete)
    create_model = blocking(_service.create_model)
    model = blocking(_service.get_model)
    models = iterated(_service.list_models)
    delete_model = blocking(_service.delete_model)

    def close(self) -> None:
        if channel := self._channel_to_close():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(BaseClient[AsyncRun, AsyncJob]):
    """A Client for asyncio."""

    _channels, _run_type, _job_type = grpc.aio, AsyncRun, AsyncJob

    solve = awaited(_service.solve)
    submit = awaited(_service.submit)
    jobs = async_iterated(_service.list_jobs)
    ask = awaited(_service.ask)
    complete = awaited(_service.complete)
    create_model = awaited(_service.create_model)
    model = awaited(_service.get_model)
    models = async_iterated(_service.list_models)
    delete_model = awaited(_service.delete_model)

    async def close(self) -> None:
        if channel := self._channel_to_close():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
