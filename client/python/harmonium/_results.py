import reprlib
from dataclasses import dataclass
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from harmonium._expressions import Expression, Variable
from harmonium.v1 import result_pb2


@dataclass(frozen=True)
class Result:
    """The end of a run. `message` has all of it, such as the alternatives."""

    message: result_pb2.Result

    @property
    def status(self) -> str:
        """'optimal', 'feasible', 'infeasible' or 'no_solution_found'."""
        return result_pb2.Status.Name(self.message.status).removeprefix("STATUS_").lower()

    @property
    def stop_reason(self) -> str:
        name = result_pb2.StopReason.Name(self.message.stop_reason)
        return name.removeprefix("STOP_REASON_").lower()

    @property
    def feasible(self) -> bool:
        """If not, the values are only those that break least, or there are none."""
        return self.status in ("optimal", "feasible")

    @property
    def objective(self) -> float:
        return self.message.objective

    @property
    def bound(self) -> float | None:
        """Where that is known, no feasible solution has a better objective."""
        return self.message.bound if self.message.HasField("bound") else None

    @property
    def gap(self) -> float | None:
        """The share by which the objective may still be from the best."""
        return self.message.gap if self.message.HasField("gap") else None

    @property
    def family(self) -> str:
        """'quadratic', 'tour', 'constraints' or 'completion'."""
        return self.message.family

    @cached_property
    def values(self) -> NDArray[np.int32]:
        values = self.message.solution.values
        return np.fromiter(values, np.int32, len(values))

    @property
    def labels(self) -> list[str]:
        return list(self.message.solution.labels)

    @property
    def violations(self) -> list[result_pb2.Violation]:
        """The broken constraints, hard ones first."""
        return list(self.message.solution.violations)

    @property
    def conflict(self) -> list[str]:
        """If it is infeasible, the names of constraints and clamps that can't all hold."""
        return [m.name or f"constraints[{m.constraint}]" for m in self.message.conflict]

    @property
    def notes(self) -> list[str]:
        """Whatever the server assumed, ignored or left out."""
        return list(self.message.notes)

    @overload
    def __getitem__(self, asked: Variable) -> int | str: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, asked: Expression | float) -> float: ...
    def __getitem__(self, asked: Expression | float) -> float | str:
        codes = self.message.solution.values
        if isinstance(asked, Variable):
            return asked._term.variable.meaning(codes[asked.index])
        if not isinstance(asked, Expression | int | float):
            raise TypeError(f"a result has the values of variables, tests and sums; not {asked!r}")
        return Expression((1, asked))._at(codes)

    def __repr__(self) -> str:
        facts = f"{self.status}, objective={self.objective}, stopped by {self.stop_reason}"
        if self.conflict:
            facts += f", conflict={reprlib.repr(self.conflict)}"
        return f"Result({facts}, notes={self.notes})" if self.notes else f"Result({facts})"
