from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import grpc

# A server that stops cancels the calls that it has not begun, and a proxy that loses its server
# resets their streams, which gRPC reports as INTERNAL or UNKNOWN.
_PASSING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)


class HarmoniumError(Exception):
    """A refusal or a failure, with its gRPC status code."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code.name})"

    @property
    def retryable(self) -> bool:
        """Whether the same call may well succeed in a moment, if it is safe to repeat."""
        busy = self.code == grpc.StatusCode.RESOURCE_EXHAUSTED and "try again" in self.message
        return busy or self.code in _PASSING


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        call = cast(grpc.Call, error)
        raise HarmoniumError(call.code(), call.details() or "") from None
