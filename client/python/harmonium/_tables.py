"""DataFrames to and from the messages of completion."""

import contextlib
import re
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from harmonium._problems import read_file
from harmonium.v1.completion_pb2 import CompletionModel, Table
from harmonium.v1.service_pb2 import CompleteResponse

if TYPE_CHECKING:
    from os import PathLike

    import pandas as pd

# Examples, a file, or a message.
ModelSource: TypeAlias = "pd.DataFrame | PathLike[str] | CompletionModel"


_BOOLEANS = {"true": True, "false": False}


class _Estimate(str):
    """A filled number, which the server has written as its column's own cells are."""


def _text(value: object) -> str:
    """A column of integers turns to floats where it has gaps, and must still mean the same."""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _cells(column: "pd.Series[Any]") -> list[str]:
    codes, uniques = column.factorize()
    dates = column.dtype.kind == "M"
    texts = [*(uniques.astype(str) if dates else map(_text, np.asarray(uniques))), ""]
    return [texts[code] for code in codes.tolist()]  # A gap's code is -1.


def to_given(row: Mapping[str, object]) -> dict[str, str]:
    """Without the gaps, which None, NaN and pandas' NA and NaT all are."""
    known = {name: value for name, value in row.items() if str(value == value) == "True"}
    return {name: _text(value) for name, value in known.items() if value is not None}


def to_table(frame: "pd.DataFrame") -> Table:
    table = Table(columns=[str(name) for name in frame.columns])
    for cells in zip(*(_cells(column) for _, column in frame.items()), strict=True):
        table.rows.add(cells=cells)
    return table


def to_model(source: ModelSource) -> CompletionModel:
    if isinstance(source, CompletionModel):
        return source
    if hasattr(source, "columns"):
        return CompletionModel(examples=to_table(source))  # type: ignore[arg-type]
    return CompletionModel(file=read_file(source))


def _like(column: "pd.Series[Any]", answers: "pd.Series[Any]") -> "pd.Series[Any]":
    """The answers, which come as text, in the type of the column's own values."""
    import pandas as pd

    known = column.dropna()
    same = dict(zip(_cells(known), known, strict=True))
    kind = pd.api.types.infer_dtype(known.astype(object))
    texts = [answer for answer in answers.unique() if type(answer) is str]
    # A column with nothing in it has no type, so the answers' own form decides.
    if kind == "empty" and texts and all(text.lower() in _BOOLEANS for text in texts):
        kind = "boolean"
    elif kind == "empty" and all(
        re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", text) for text in texts
    ):
        kind = "floating"

    def convert(answer: Any) -> Any:
        if answer in same:
            return same[answer]
        with contextlib.suppress(KeyError, ValueError):
            if kind == "boolean":
                return _BOOLEANS[str(answer).lower()]
            is_estimate = isinstance(answer, _Estimate) and kind != "string"
            if is_estimate or kind in ("floating", "integer", "mixed-integer-float"):
                return round(float(answer)) if kind == "integer" else float(answer)
        return str(answer) if isinstance(answer, str) else answer

    return answers.map({answer: convert(answer) for answer in answers.unique()})


def _with_answers(column: "pd.Series[Any]", answers: dict[int, Any]) -> "pd.Series[Any]":
    import pandas as pd

    typed = _like(column, pd.Series(answers, dtype=object))
    filled = column.astype(object)
    filled.iloc[list(answers)] = typed.to_numpy(object)
    if isinstance(column.dtype, pd.CategoricalDtype):
        new = pd.Index(typed.unique()).difference(column.cat.categories)
        return filled.astype(column.cat.add_categories(new).dtype)
    try:
        return filled.astype(column.dtype) if column.notna().any() else filled.infer_objects()
    except (TypeError, ValueError):
        return filled


def to_frame(frame: "pd.DataFrame", response: CompleteResponse, confidence: bool) -> "pd.DataFrame":
    import pandas as pd

    answers: dict[str, dict[int, Any]] = {}
    extras: dict[str, dict[int, float]] = {}
    remarks = list(response.notes)
    for row, completion in enumerate(response.completions):
        problems = [
            *completion.notes,
            *([completion.error.message] if completion.HasField("error") else []),
        ]
        remarks += [f"row {frame.index[row]!r}: {problem}" for problem in problems]
        for filled in completion.features:
            numeric = filled.HasField("estimate")
            answers.setdefault(filled.name, {})[row] = (
                _Estimate(filled.estimate.text) if numeric else filled.value
            )
            if confidence and numeric:
                extras.setdefault(f"{filled.name}_low", {})[row] = filled.estimate.low
                extras.setdefault(f"{filled.name}_high", {})[row] = filled.estimate.high
            elif confidence:
                extras.setdefault(f"{filled.name}_confidence", {})[row] = filled.probabilities[
                    filled.value
                ]
    if remarks:
        more = f"; and {len(remarks) - 5} more" if len(remarks) > 5 else ""
        warnings.warn("; ".join(remarks[:5]) + more, stacklevel=3)

    out = frame.copy()
    labels = {str(label): label for label in frame.columns}
    blank = pd.Series(float("nan"), index=frame.index)
    for name, cells in (answers | extras).items():
        label = labels.get(name, name)
        if name in extras and name in labels:
            raise ValueError(f"the confidence column {name!r} would overwrite one of the table's")
        out[label] = _with_answers(frame[label] if name in labels else blank, cells)
    return out
