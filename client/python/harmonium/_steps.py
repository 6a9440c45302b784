"""Lets one piece of logic serve both the blocking client and the asyncio one.

The logic is a generator. Where it would wait, it yields a Wait and is sent the outcome, or has the
error thrown into it. Where it has something for an iterating caller, it yields an Item. The four
decorators at the end make an ordinary method, a coroutine or an iterator out of it.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar

import grpc

from harmonium._errors import HarmoniumError, translated

T = TypeVar("T")
P = ParamSpec("P")


@dataclass
class Wait:
    block: Callable[[], object]
    awaitable: Callable[[], Awaitable[object]]


@dataclass
class Item(Generic[T]):
    value: T


@dataclass
class _End:
    value: Any


Steps = Generator[Wait | Item[Any], Any, T]  # T is what it returns.
Stream = Generator[Wait | Item[T], Any, Any]  # T is what its items hold.


def pause(seconds: float) -> Wait:
    return Wait(lambda: time.sleep(seconds), lambda: asyncio.sleep(seconds))


def outcome_of(operation: Callable[[], Any]) -> Wait:
    """For gRPC's operations, which block or are awaitable according to their channel."""
    return Wait(operation, operation)


def next_response(call: Any) -> Wait:
    """Its outcome is None once the stream has ended well."""
    return Wait(lambda: next(call, None), lambda: anext(aiter(call), None))


def _resume(steps: Steps[Any], outcome: object) -> Wait | Item[Any] | _End:
    try:
        return steps.throw(outcome) if isinstance(outcome, BaseException) else steps.send(outcome)
    except StopIteration as end:
        return _End(end.value)


def _advance(steps: Steps[Any]) -> Item[Any] | _End:
    outcome: object = None
    while isinstance(step := _resume(steps, outcome), Wait):
        try:
            with translated():
                outcome = step.block()
        except HarmoniumError as error:
            outcome = error
    return step


async def _advance_async(steps: Steps[Any]) -> Item[Any] | _End:
    outcome: object = None
    while isinstance(step := _resume(steps, outcome), Wait):
        try:
            with translated():
                outcome = await step.awaitable()
        except HarmoniumError as error:
            outcome = error
        except asyncio.CancelledError:
            # gRPC raises this for a cancelled call too, which must not end the caller's task.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            outcome = HarmoniumError(grpc.StatusCode.CANCELLED, "the call was cancelled")
    return step


# Each of these closes the generator on the way out, so that it cancels its open call.


def blocking(logic: Callable[P, Steps[T]]) -> Callable[P, T]:
    @wraps(logic)
    def method(*arguments: P.args, **keywords: P.kwargs) -> Any:
        with closing(logic(*arguments, **keywords)) as steps:
            while isinstance(step := _advance(steps), Item):
                pass
            return step.value

    return method


def awaited(logic: Callable[P, Steps[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(logic)
    async def method(*arguments: P.args, **keywords: P.kwargs) -> Any:
        with closing(logic(*arguments, **keywords)) as steps:
            while isinstance(step := await _advance_async(steps), Item):
                pass
            return step.value

    return method


def iterated(logic: Callable[P, Stream[T]]) -> Callable[P, Iterator[T]]:
    @wraps(logic)
    def method(*arguments: P.args, **keywords: P.kwargs) -> Iterator[T]:
        with closing(logic(*arguments, **keywords)) as steps:
            while isinstance(step := _advance(steps), Item):
                yield step.value

    return method


def async_iterated(logic: Callable[P, Stream[T]]) -> Callable[P, AsyncIterator[T]]:
    @wraps(logic)
    async def method(*arguments: P.args, **keywords: P.kwargs) -> AsyncIterator[T]:
        with closing(logic(*arguments, **keywords)) as steps:
            while isinstance(step := await _advance_async(steps), Item):
                yield step.value

    return method
