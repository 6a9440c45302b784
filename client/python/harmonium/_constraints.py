"""Constraint models, written with ordinary operators."""

from __future__ import annotations

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from harmonium.v1.constraints_pb2 import ConstraintProblem, PackedTerms


class _Term(NamedTuple):
    variable: int
    test: PackedTerms.Test = PackedTerms.TEST_UNSPECIFIED
    value: int = 0


def _packed(terms: Iterable[_Term]) -> PackedTerms:
    packed = PackedTerms()
    for term in terms:
        packed.variables.append(term.variable)
        packed.tests.append(term.test)
        packed.values.append(term.value)
    return packed


# Numbers are folded as the fractions that were meant. In floats, 1000000.3 - 1000000 is off by far
# more than the rounding of 0.3, which is all that the server can allow for.
_Number = float | Fraction
_DIGITS_KEPT = 15  # A decimal this short comes back from a float as it was written.
_LARGEST_DIVISOR = 10**6
_ROUNDING = 2.0**-50


@functools.lru_cache(maxsize=4096, typed=True)
def _meant(number: _Number) -> _Number:
    """A short decimal, or else a simple quotient such as 1/3, that rounds to the number."""
    if isinstance(number, Fraction) or not math.isfinite(number):
        return number
    short = Fraction(f"{number:.{_DIGITS_KEPT}g}")
    if float(short) == number:
        return short
    simple = Fraction(number).limit_denominator(_LARGEST_DIVISOR)
    return simple if float(simple) == number else Fraction(number)


def _plus(a: _Number, b: _Number) -> _Number:
    if a == 0 or b == 0:
        return a or b
    if a % 1 == b % 1 == 0:
        return a + b
    total = _meant(a) + _meant(b)
    # What is left of two terms that cancel, such as 0.1 + 0.2 and 0.3, is only their rounding.
    return 0.0 if math.fabs(total) < _ROUNDING * math.fabs(a) else total


def _times(a: _Number, b: _Number) -> _Number:
    if abs(b) == 1 or abs(a) == 1:
        return (a if b > 0 else -a) if abs(b) == 1 else (b if a > 0 else -b)
    return a * b if a % 1 == b % 1 == 0 else _meant(a) * _meant(b)


@dataclass
class Condition:
    """What a comparison gives, to pass to Constraints.add."""

    terms: list[_Term]
    kind: dict[str, Any]

    def __bool__(self) -> bool:
        raise TypeError("a constraint has no truth value; add each comparison by itself")

    def __or__(self, other: Test | Variable | Condition) -> Condition:
        clauses = [_condition(self), _condition(other)]
        if any("clause" not in clause.kind for clause in clauses):
            raise TypeError("| joins Booleans, and tests such as x == 3")
        return Condition(clauses[0].terms + clauses[1].terms, {"clause": {}})


class Expression:
    """A weighted sum. It is flattened only when it is used, so sum() takes linear time."""

    __array_priority__ = 100

    def __init__(self, *parts: tuple[float, Expression | _Term | float]) -> None:
        self._parts = parts

    def _flattened(self) -> tuple[dict[_Term, float], float]:
        weights: dict[_Term, _Number] = defaultdict(float)
        constant: _Number = 0.0
        waiting: list[tuple[_Number, Expression | _Term | float]] = list(reversed(self._parts))
        while waiting:
            scale, part = waiting.pop()
            if isinstance(part, Expression):
                waiting.extend((_times(scale, by), inner) for by, inner in reversed(part._parts))
            elif isinstance(part, _Term):
                weights[part] = _plus(weights[part], scale)
            else:
                constant = _plus(constant, _times(scale, float(part)))
        return {term: float(weight) for term, weight in weights.items()}, float(constant)

    def __add__(self, other: Expression | float) -> Expression:
        return Expression((1, self), (1, other))

    def __sub__(self, other: Expression | float) -> Expression:
        return Expression((1, self), (-1, other))

    def __rsub__(self, other: float) -> Expression:
        return Expression((1, other), (-1, self))

    def __mul__(self, factor: float) -> Expression:
        if isinstance(factor, Expression):
            raise TypeError("a product of variables is not linear")
        return Expression((float(factor), self))

    def __neg__(self) -> Expression:
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__

    def _bounded(self, other: Expression | float, bound: str) -> Condition:
        weights, constant = (self - other)._flattened()
        return Condition(
            list(weights), {"linear": {"coefficients": list(weights.values()), bound: -constant}}
        )

    def __le__(self, other: Expression | float) -> Condition:
        return self._bounded(other, "at_most")

    def __ge__(self, other: Expression | float) -> Condition:
        return self._bounded(other, "at_least")

    def __eq__(self, other: Expression | float) -> Condition:  # type: ignore[override]
        return self._bounded(other, "equals")

    def __ne__(self, other: Expression) -> Condition:  # type: ignore[override]
        if isinstance(self, Test) and isinstance(other, Test):
            return self + other == 1
        return _compared("not_equal", [self, other])

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value; use | and ~, not 'or' and 'not'")


class Test(Expression):
    """Whether a variable has a value. In a sum it counts as 1 or 0."""

    def __init__(self, term: _Term) -> None:
        super().__init__((1, term))
        self._term = term

    def __invert__(self) -> Test:
        equal = self._term.test == PackedTerms.TEST_EQUAL
        return Test(
            self._term._replace(
                test=PackedTerms.TEST_NOT_EQUAL if equal else PackedTerms.TEST_EQUAL
            )
        )

    def __or__(self, other: Test | Variable | Condition) -> Condition:
        return _condition(self) | other


class Variable(Expression):
    """Look its value up with result[variable]."""

    def __init__(
        self, index: int, name: str, values: Sequence[int | str] | None, boolean: bool
    ) -> None:
        super().__init__((1, _Term(index)))
        self._boolean = boolean
        self.index = index
        self.name = name
        self.values = values

    def _code(self, value: int | str) -> int:
        if self.values is None or not isinstance(self.values[0], str):
            return operator.index(value)  # type: ignore[arg-type]
        if value not in self.values:
            raise ValueError(f"{value!r} is not a value of {self.name}")
        return self.values.index(value)

    def __eq__(self, other: Expression | int | str) -> Any:  # type: ignore[override]
        if isinstance(other, Variable):
            return _compared("equal", [self, other])
        if isinstance(other, Expression):
            return super().__eq__(other)
        return Test(_Term(self.index, PackedTerms.TEST_EQUAL, self._code(other)))

    def __ne__(self, other: Expression | int | str) -> Any:  # type: ignore[override]
        return super().__ne__(other) if isinstance(other, Expression) else ~(self == other)

    def __invert__(self) -> Test:
        if not self._boolean:
            raise TypeError(f"~ needs a Boolean; compare {self.name} with a value instead")
        return Test(_Term(self.index, PackedTerms.TEST_EQUAL, 0))

    def __or__(self, other: Test | Variable | Condition) -> Condition:
        return _condition(self) | other

    __hash__ = object.__hash__


def _condition(given: Test | Variable | Condition) -> Condition:
    if isinstance(given, Condition):
        return given
    if isinstance(given, Test | Variable):
        return Condition(list(given._flattened()[0]), {"clause": {}})
    raise TypeError(f"expected a comparison of variables, and got {given!r}")


def _compared(kind: str, expressions: Iterable[Expression]) -> Condition:
    terms: list[_Term] = []
    offsets = []
    for expression in expressions:
        weights, offset = Expression((1, expression))._flattened()
        if list(weights.values()) != [1] or not offset.is_integer():
            raise TypeError("only variables, each perhaps plus a whole number, can differ")
        terms.extend(weights)
        offsets.append(int(offset))
    return Condition(terms, {kind: {"offsets": offsets if any(offsets) else []}})


class Constraints:
    """A constraint set. A constraint with a weight is soft. `problem` is the message itself, for
    the kinds that have no method here."""

    def __init__(self) -> None:
        self.problem = ConstraintProblem()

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
    ) -> None:
        """A comparison with no variables in it, such as `sum([]) <= 1`, is a plain bool."""
        if isinstance(condition, bool | np.bool_):
            # A true one is kept, with no weight, so that the others keep their positions.
            weight = 0 if condition else weight
            condition = Condition([], {"linear": {"at_least": int(not condition)}})
        condition = _condition(condition)
        self.problem.constraints.add(
            name=name, weight=weight, packed=_packed(condition.terms), **condition.kind
        )

    def all_different(
        self, variables: Iterable[Expression], *, weight: float | None = None, name: str = ""
    ) -> None:
        self.add(_compared("all_different", variables), weight=weight, name=name)

    def table(
        self,
        variables: Sequence[Variable],
        rows: Iterable[Sequence[int | str]],
        *,
        allowed: bool = True,
        weight: float | None = None,
        name: str = "",
    ) -> None:
        """The combinations that are allowed, or else those that are forbidden."""
        codes = [v._code(value) for row in rows for v, value in zip(variables, row, strict=True)]
        kind = {"allowed" if allowed else "forbidden": {"numbers": codes}}
        self.add(Condition([_Term(v.index) for v in variables], kind), weight=weight, name=name)

    def sequence(
        self,
        variables: Sequence[Variable],
        *,
        runs: Iterable[tuple[Iterable[int | str], int, int | None]] = (),
        forbidden: Iterable[tuple[int | str, int | str]] = (),
        open_ends: bool = False,
        weight: float | None = None,
        name: str = "",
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
        terms = [_Term(variable.index) for variable in variables]
        self.add(Condition(terms, {"sequence": rule}), weight=weight, name=name)

    def minimize(self, objective: Expression) -> None:
        weights, constant = Expression((1, objective))._flattened()
        if self.problem.objective.HasField("packed"):
            raise ValueError("there is an objective already; add the two up in one call")
        self.problem.objective.packed.CopyFrom(_packed(weights))
        self.problem.objective.coefficients.extend(weights.values())
        self.problem.objective.offset = constant

    def maximize(self, objective: Expression) -> None:
        self.minimize(objective)
        self.problem.objective.maximize = True
