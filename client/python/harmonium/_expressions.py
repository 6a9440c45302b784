"""Variables, and the sums and comparisons that ordinary operators make of them."""

from __future__ import annotations

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from harmonium.v1.constraints_pb2 import PackedTerms


@dataclass(frozen=True, eq=False, slots=True)
class _Declaration:
    """A variable as plain data, since == on a Variable makes a constraint."""

    index: int
    name: str
    values: Sequence[int | str] | None

    def meaning(self, code: int) -> int | str:
        return code if self.values is None else self.values[code]


class _Term(NamedTuple):
    variable: _Declaration
    test: PackedTerms.Test = PackedTerms.TEST_UNSPECIFIED
    value: int = 0  # A number, or a label's position.

    def at(self, codes: Sequence[int]) -> int:
        code = codes[self.variable.index]
        meaning = self.variable.meaning(code)
        if self.test != PackedTerms.TEST_UNSPECIFIED:
            is_equal = self.value == (code if isinstance(meaning, str) else meaning)
            return int(is_equal == (self.test == PackedTerms.TEST_EQUAL))
        if isinstance(meaning, str):
            raise TypeError(f"{self.variable.name} has labels, so a sum needs a test of it")
        return meaning

    def __str__(self) -> str:
        name, values = self.variable.name, self.variable.values
        if self.test == PackedTerms.TEST_UNSPECIFIED:
            return name
        value = values[self.value] if values and isinstance(values[0], str) else self.value
        return f"({name} {'==' if self.test == PackedTerms.TEST_EQUAL else '!='} {value!r})"


def _sum_text(parts: Iterable[tuple[_Term | None, float]]) -> str:
    """A part with no term is a constant."""
    text = ""
    for term, weight in parts:
        size = f"{abs(weight):.{_DIGITS_KEPT}g}"
        part = size if term is None else str(term) if size == "1" else f"{size} * {term}"
        if weight != 0:
            text += f" {'-' if weight < 0 else '+'} {part}"
    return "-" + text[3:] if text.startswith(" -") else text[3:] or "0"


def pack(terms: Iterable[_Term]) -> PackedTerms:
    packed = PackedTerms()
    for term in terms:
        packed.variables.append(term.variable.index)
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


@dataclass(repr=False)
class Condition:
    """What a comparison gives, to pass to Constraints.add."""

    terms: list[_Term]
    kind: dict[str, Any]

    def __repr__(self) -> str:
        ((kind, fields),) = self.kind.items()
        if kind == "linear":
            signs = {"at_most": "<=", "at_least": ">=", "equals": "=="}
            (bound,) = signs.keys() & fields.keys()
            total = _sum_text(zip(self.terms, fields["coefficients"], strict=True))
            return f"{total} {signs[bound]} {_sum_text([(None, fields[bound])])}"
        offsets = fields.get("offsets") or [0] * len(self.terms)
        sides = [_sum_text([(t, 1), (None, k)]) for t, k in zip(self.terms, offsets, strict=True)]
        return {"clause": " | ", "equal": " == ", "not_equal": " != "}.get(kind, ", ").join(sides)

    def __bool__(self) -> bool:
        raise TypeError("a constraint has no truth value; add each comparison by itself")

    def __or__(self, other: Test | Variable | Condition) -> Condition:
        clauses = [as_condition(self), as_condition(other)]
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

    def _at(self, codes: Sequence[int]) -> int | float:
        weights, constant = self._flattened()
        total = math.fsum([constant, *(w * term.at(codes) for term, w in weights.items())])
        return int(total) if all(w.is_integer() for w in (constant, *weights.values())) else total

    def __repr__(self) -> str:
        weights, constant = self._flattened()
        return _sum_text([*weights.items(), (None, constant)])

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

    def _strictly(self, other: Expression | float, side: int) -> Condition:
        """Variables are whole, so the sum moves in steps, and must be a step past the bound."""
        weights, constant = (self - other)._flattened()
        if not all(map(math.isfinite, (constant, *weights.values()))):
            raise ValueError("a comparison needs finite numbers")
        steps = math.lcm(*(Fraction(_meant(weight)).denominator for weight in weights.values()))
        if steps > _LARGEST_DIVISOR:
            raise ValueError("these fractions are too fine for < and >; use <= or >= and a margin")
        bound = side * Fraction(math.floor(side * -Fraction(_meant(constant)) * steps) + 1, steps)
        linear = {"coefficients": list(weights.values())}
        field = "at_least" if side > 0 else "at_most"
        return Condition(list(weights), {"linear": {**linear, field: float(bound)}})

    def __lt__(self, other: Expression | float) -> Condition:
        return self._strictly(other, -1)

    def __gt__(self, other: Expression | float) -> Condition:
        return self._strictly(other, 1)

    def __le__(self, other: Expression | float) -> Condition:
        return self._bounded(other, "at_most")

    def __ge__(self, other: Expression | float) -> Condition:
        return self._bounded(other, "at_least")

    def __eq__(self, other: Expression | float) -> Condition:  # type: ignore[override]
        return self._bounded(other, "equals")

    def __ne__(self, other: Expression) -> Condition:  # type: ignore[override]
        if isinstance(self, Test) and isinstance(other, Test):
            return self + other == 1
        return compared("not_equal", [self, other])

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
        return as_condition(self) | other


class Variable(Expression):
    """Look its value up with result[variable]."""

    def __init__(
        self, index: int, name: str, values: Sequence[int | str] | None, boolean: bool
    ) -> None:
        self._term = _Term(_Declaration(index, name, values))
        super().__init__((1, self._term))
        self._boolean = boolean
        self.index = index
        self.name = name
        self.values = values

    def _code(self, value: int | str) -> int:
        if self.values is None or not isinstance(self.values[0], str):
            return operator.index(value)  # type: ignore[arg-type]
        return self._stored(value)

    def _stored(self, value: int | str) -> int:
        """As Solution.values has it: for any list of values, the position."""
        if self.values is None:
            return operator.index(value)  # type: ignore[arg-type]
        if value not in self.values:
            raise ValueError(f"{value!r} is not a value of {self.name}")
        return self.values.index(value)

    def __eq__(self, other: Expression | int | str) -> Any:  # type: ignore[override]
        if isinstance(other, Variable):
            return compared("equal", [self, other])
        if isinstance(other, Expression):
            return super().__eq__(other)
        return Test(_Term(self._term.variable, PackedTerms.TEST_EQUAL, self._code(other)))

    def __ne__(self, other: Expression | int | str) -> Any:  # type: ignore[override]
        return super().__ne__(other) if isinstance(other, Expression) else ~(self == other)

    def __invert__(self) -> Test:
        if not self._boolean:
            raise TypeError(f"~ needs a Boolean; compare {self.name} with a value instead")
        return Test(_Term(self._term.variable, PackedTerms.TEST_EQUAL, 0))

    def __or__(self, other: Test | Variable | Condition) -> Condition:
        return as_condition(self) | other

    __hash__ = object.__hash__


def as_condition(given: Test | Variable | Condition) -> Condition:
    if isinstance(given, Condition):
        return given
    if isinstance(given, Test | Variable):
        return Condition(list(given._flattened()[0]), {"clause": {}})
    raise TypeError(f"expected a comparison of variables, and got {given!r}")


def compared(kind: str, expressions: Iterable[Expression]) -> Condition:
    terms: list[_Term] = []
    offsets = []
    for expression in expressions:
        weights, offset = Expression((1, expression))._flattened()
        if list(weights.values()) != [1] or not offset.is_integer():
            raise TypeError("only variables, each perhaps plus a whole number, can differ")
        terms.extend(weights)
        offsets.append(int(offset))
    return Condition(terms, {kind: {"offsets": offsets if any(offsets) else []}})
