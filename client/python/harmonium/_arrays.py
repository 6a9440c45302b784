"""Fills repeated fields from arrays through the wire format, which takes no Python loop."""

from typing import Any

import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike, NDArray


def _varints(numbers: NDArray[np.uint32]) -> bytes:
    """All of one width, which the format allows and which lets them be made together."""
    width = max(1, -(-int(numbers.max(initial=0)).bit_length() // 7))
    digits = np.empty((len(numbers), width), np.uint8)
    for k in range(width):
        digits[:, k] = (numbers >> 7 * k) & 0x7F | (0x80 if k + 1 < width else 0)
    return digits.tobytes()


def _append(message: Message, field: str, packed: bytes) -> None:
    tag = message.DESCRIPTOR.fields_by_name[field].number << 3 | 2
    head = [_varints(np.array([number], np.uint32)) for number in (tag, len(packed))]
    message.MergeFromString(b"".join([*head, packed]))


def to_array(values: ArrayLike) -> NDArray[Any]:
    """What is masked or missing becomes NaN, where NumPy would show whatever lies beneath."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        values = np.ma.array(values)
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(values.mask, np.nan, values.data)
    array = np.asarray(values)
    if array.dtype == object and hasattr(values, "isna"):
        return np.where(values.isna(), np.nan, array)
    return array


def add_numbers(message: Message, field: str, values: ArrayLike) -> None:
    array = to_array(values)
    if np.iscomplexobj(array):
        raise ValueError(f"{field}: the numbers must be real")
    doubles = array.astype("<f8", copy=False)
    if array.dtype.kind in "iu" and np.abs(doubles).max(initial=0) >= 2**53:
        raise ValueError(f"{field}: an integer of 2^53 or more would be rounded")
    _append(message, field, doubles.tobytes())


def add_indices(message: Message, field: str, values: ArrayLike) -> None:
    array = np.asarray(values).ravel()
    indices = array.astype(np.uint32)
    if not np.array_equal(indices, array):
        raise ValueError(f"{field}: each must be a whole number from 0")
    _append(message, field, _varints(indices))
