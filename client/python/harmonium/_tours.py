"""Tours from arrays and DataFrames."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from harmonium._arrays import add_numbers, to_array
from harmonium._problems import square
from harmonium.v1.problem_pb2 import Problem
from harmonium.v1.tour_pb2 import TourProblem

# A position from 0, or a name.
Stop = int | str


def _by_labels(frame: Any, names: Sequence[str]) -> tuple[Any, Sequence[str]]:
    """Puts the columns in the rows' order, where both name the same stops."""
    rows, columns = ([str(label) for label in axis] for axis in frame.axes)
    counted = [str(k) for k in range(len(rows))]
    if sorted(rows) == sorted(columns):
        places = {label: k for k, label in enumerate(columns)}
        if len(places) == len(columns):
            frame = frame.iloc[:, [places[label] for label in rows]]
    elif counted not in (rows, columns):
        raise ValueError("the rows and the columns of distances name different stops")
    labels = columns if rows == counted else rows
    return frame, names if len(names) or sorted(labels) == sorted(counted) else labels


def _add_columns(message: TourProblem.Columns, frame: Any) -> None:
    """The server reads the titles, by the rules that it has for a CSV file."""
    titled = frame.items() if hasattr(frame, "items") else ((t, frame[t]) for t in frame.columns)
    for title, cells in titled:
        column = message.columns.add(title=str(title))
        array = to_array(cells)
        kind = array.dtype.kind
        if kind == "f" or (kind in "iu" and np.abs(array).max(initial=0) < 2**53):
            add_numbers(column, "numbers", array)
        else:
            column.texts.extend(
                "" if cell is None or str(cell) == "nan" else str(cell) for cell in array.tolist()
            )


def _add_coordinates(tour: TourProblem, coordinates: ArrayLike, places: bool) -> None:
    rows = to_array(coordinates)
    message = tour.places if places else tour.points
    axes = ["latitude", "longitude"] if places else ["x", "y", "z"]
    if rows.ndim != 2 or not 2 <= rows.shape[1] <= len(axes):
        raise ValueError(f"expected a row of coordinates per stop, and the shape is {rows.shape}")
    message.SetInParent()
    for axis, column in zip(axes, rows.T, strict=False):
        add_numbers(message, axis, column)


def _add_legs(edges: TourProblem.Edges, legs: Iterable[Sequence[Stop]]) -> None:
    for origin, destination in legs:
        if isinstance(origin, str) and isinstance(destination, str):
            edges.from_names.append(origin)
            edges.to_names.append(destination)
        elif isinstance(origin, str) or isinstance(destination, str):
            raise ValueError(f"give both {origin!r} and {destination!r} by name, or by position")
        else:
            getattr(edges, "from").append(origin)
            edges.to.append(destination)


def tour(
    points: ArrayLike | None = None,
    *,
    places: ArrayLike | None = None,
    distances: ArrayLike | None = None,
    names: Sequence[str] = (),
    open: bool = False,
    start: Stop | None = None,
    end: Stop | None = None,
    required: Iterable[Sequence[Stop]] = (),
    forbidden: Iterable[Sequence[Stop]] = (),
    directed: bool = False,
) -> Problem:
    """The shortest route, by rows of x, y and perhaps z; rows of latitude and longitude; or a
    square of distances, in which a leg that is infinite, NaN or masked can't be used. A DataFrame
    is read as the same table in a CSV file would be. The route takes every leg in `required` and
    none in `forbidden`, which are pairs of stops. `directed` says that the direction of the
    distances matters, even where they look symmetric or one triangle is empty."""
    if sum(given is not None for given in (points, places, distances)) != 1:
        raise ValueError("give exactly one of points, places and distances")
    if directed and distances is None:
        raise ValueError("directed applies only to distances")
    if hasattr(distances, "columns"):
        distances, names = _by_labels(distances, names)
    stops = places if points is None else points
    index = getattr(stops, "index", None)
    if not len(names) and getattr(index, "inferred_type", None) == "string":
        names = np.asarray(index).tolist()
    problem = Problem(tour={"names": [str(name) for name in names], "open": open})
    message = problem.tour
    if stops is None:
        message.matrix.SetInParent()
        message.matrix.directed = directed
        add_numbers(message.matrix, "distances", square(to_array(distances)))  # type: ignore[arg-type]
    elif hasattr(stops, "columns") and len(stops) > 0:  # type: ignore[arg-type]
        message.columns.places = places is not None
        _add_columns(message.columns, stops)
    else:
        _add_coordinates(message, stops, places is not None)
    for role, stop in (("start", start), ("end", end)):
        known = message.names or not message.HasField("columns")
        if isinstance(stop, str) and known and stop not in message.names:
            raise ValueError(f"no stop is named {stop!r}")
        if stop is not None:
            setattr(message, f"{role}_name" if isinstance(stop, str) else role, stop)
    _add_legs(message.required, required)
    _add_legs(message.forbidden, forbidden)
    return problem
