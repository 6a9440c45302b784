"""Constraint models, written with ordinary operators."""

from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np

from harmonium._expressions import (
    Condition,
    Expression,
    Test,
    Variable,
    as_condition,
    compared,
    pack,
)
from harmonium.v1.constraints_pb2 import ConstraintProblem


class Keywords(TypedDict, total=False):
    """What any constraint may have."""

    weight: float | None  # Makes it soft.
    name: str
    only_if: Test | Variable | Iterable[Test | Variable]  # It applies where all of these hold.


class Constraints:
    """A constraint set. `problem` is the message itself, for the kinds that have no method here."""

    def __init__(self) -> None:
        self.problem = ConstraintProblem()

    def __repr__(self) -> str:
        sizes = len(self.problem.variables), len(self.problem.constraints)
        return "Constraints({} variables, {} constraints)".format(*sizes)

    def _variable(self, name: str, values: Sequence[int | str] | None, **domain: Any) -> Variable:
        self.problem.variables.add(names=[name], **domain)
        boolean = domain in ({}, {"range": {"min": 0, "max": 1}})
        return Variable(len(self.problem.variables) - 1, name, values, boolean)

    def boolean(self, name: str) -> Variable:
        return self._variable(name, None)

    def integer(self, name: str, low: int, high: int) -> Variable:
        """Both ends are included."""
        return self._variable(name, None, range={"min": low, "max": high})

    def choice(self, name: str, values: Iterable[int] | Iterable[str]) -> Variable:
        listed: list[Any] = list(values)
        field = "labels" if listed and isinstance(listed[0], str) else "numbers"
        return self._variable(name, listed, list={field: listed})

    def add(
        self,
        condition: Test | Variable | Condition | bool,
        *,
        weight: float | None = None,
        name: str = "",
        only_if: Test | Variable | Iterable[Test | Variable] = (),
    ) -> None:
        """A comparison with no variables in it, such as `sum([]) <= 1`, is a plain bool."""
        if isinstance(condition, bool | np.bool_):
            # A true one is kept, with no weight, so that the others keep their positions.
            weight = 0 if condition else weight
            condition = Condition([], {"linear": {"at_least": int(not condition)}})
        condition = as_condition(condition)
        tests = []
        for test in only_if if isinstance(only_if, Iterable) else [only_if]:
            if not isinstance(test, Test | Variable):
                raise TypeError(f"only_if takes Booleans, and tests such as x == 3; not {test!r}")
            tests.append(test._term)
        self.problem.constraints.add(
            name=name,
            weight=weight,
            packed=pack(condition.terms),
            packed_only_if=pack(tests) if tests else None,
            **condition.kind,
        )

    def all_different(self, variables: Iterable[Expression], **keywords: Unpack[Keywords]) -> None:
        self.add(compared("all_different", variables), **keywords)

    def table(
        self,
        variables: Sequence[Variable],
        rows: Iterable[Sequence[int | str]],
        *,
        allowed: bool = True,
        **keywords: Unpack[Keywords],
    ) -> None:
        """The combinations that are allowed, or else those that are forbidden."""
        codes = [v._code(value) for row in rows for v, value in zip(variables, row, strict=True)]
        kind = {"allowed" if allowed else "forbidden": {"numbers": codes}}
        self.add(Condition([v._term for v in variables], kind), **keywords)

    def sequence(
        self,
        variables: Sequence[Variable],
        *,
        runs: Iterable[tuple[Iterable[int | str], int, int | None]] = (),
        forbidden: Iterable[tuple[int | str, int | str]] = (),
        open_ends: bool = False,
        **keywords: Unpack[Keywords],
    ) -> None:
        """Each run has its values, and its shortest and longest length. In a forbidden pair, the
        second value may not follow the first. With open ends, a run at either end may be short."""

        def codes(values: Iterable[int | str]) -> dict[str, list[int]]:
            return {"numbers": [variables[0]._code(value) for value in values]}

        rule = {
            "runs": [{"of": codes(of), "shortest": low, "longest": high} for of, low, high in runs],
            "forbidden_successions": codes(value for pair in forbidden for value in pair),
            "open_ends": open_ends,
        }
        terms = [variable._term for variable in variables]
        self.add(Condition(terms, {"sequence": rule}), **keywords)

    def minimize(self, objective: Expression) -> None:
        weights, constant = Expression((1, objective))._flattened()
        if self.problem.objective.HasField("packed"):
            raise ValueError("there is an objective already; add the two up in one call")
        self.problem.objective.packed.CopyFrom(pack(weights))
        self.problem.objective.coefficients.extend(weights.values())
        self.problem.objective.offset = constant

    def maximize(self, objective: Expression) -> None:
        self.minimize(objective)
        self.problem.objective.maximize = True
