"""Problems from arrays and files."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from harmonium._arrays import add_indices, add_numbers, to_array
from harmonium.v1.problem_pb2 import Problem
from harmonium.v1.quadratic_pb2 import QuadraticProblem

# A square array, or a SciPy sparse matrix.
Matrix = Any
FilePath = str | PathLike[str]

_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".bz2": bz2.decompress,
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
}


def read_file(path: FilePath) -> dict[str, Any]:
    """The fields of a file's message. The server tells the format from the name."""
    data = Path(path).read_bytes()
    if unpack := _UNPACKERS.get(Path(path).suffix.lower()):
        data = unpack(data)
    # A message may hold only UTF-8, and a name need not be.
    return {"name": Path(path).name.encode(errors="replace").decode(), "data": data}


def problem_file(path: FilePath, format: str | None = None) -> Problem:
    """A file in any of the server's formats, which its extension may tell."""
    return Problem(file={"format": format, **read_file(path)})


def square(matrix: Matrix) -> Matrix:
    matrix = matrix.tocoo() if hasattr(matrix, "tocoo") else to_array(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"the matrix must be square, and its shape is {matrix.shape}")
    return matrix


def _quadratic(
    form: "QuadraticProblem.Form",
    matrix: Matrix,
    linear: ArrayLike = (),
    offset: float = 0,
    names: Sequence[str] = (),
) -> Problem:
    matrix = square(matrix)
    problem = Problem(quadratic={"form": form, "variable_count": matrix.shape[0], "offset": offset})
    problem.quadratic.names.extend(names)
    add_numbers(problem.quadratic, "linear", linear)
    if isinstance(matrix, np.ndarray) and 2 * np.count_nonzero(matrix) > matrix.size:
        add_numbers(problem.quadratic, "matrix", matrix)
        return problem
    dense = isinstance(matrix, np.ndarray)
    rows, columns = np.nonzero(matrix) if dense else (matrix.row, matrix.col)
    add_indices(problem.quadratic, "rows", rows)
    add_indices(problem.quadratic, "columns", columns)
    add_numbers(problem.quadratic, "weights", matrix[rows, columns] if dense else matrix.data)
    return problem


def qubo(matrix: Matrix, *, offset: float = 0, names: Sequence[str] = ()) -> Problem:
    """Minimises x·Q·x over bits."""
    return _quadratic(QuadraticProblem.FORM_QUBO, matrix, (), offset, names)


def ising(
    couplings: Matrix, fields: ArrayLike = (), *, offset: float = 0, names: Sequence[str] = ()
) -> Problem:
    """Minimises s·J·s + h·s over spins of ±1. A symmetric J counts each pair twice."""
    return _quadratic(QuadraticProblem.FORM_ISING, couplings, fields, offset, names)


def max_cut(adjacency: Matrix, *, names: Sequence[str] = ()) -> Problem:
    """Maximises the weight between two sides. The matrix is symmetric, or one triangle."""
    adjacency = square(adjacency)
    symmetric = (adjacency != adjacency.T).sum() == 0
    return _quadratic(
        QuadraticProblem.FORM_MAX_CUT, adjacency / 2 if symmetric else adjacency, names=names
    )
