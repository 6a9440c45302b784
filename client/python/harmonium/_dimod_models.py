"""dimod's constrained and discrete models as constraint sets."""

import math
from collections.abc import Hashable, Sequence

import dimod
import numpy as np

from harmonium._constraints import Constraints
from harmonium._expressions import Expression, Variable

_LARGEST_INTEGER = 10**9  # As constraints.proto has it.
_MOST_CELLS = 10**6  # Of the table of costs that stands for one product.


def _add_costs(
    model: Constraints, variables: Sequence[Variable], costs: dict[tuple[int, ...], float]
) -> None:
    model.problem.constraints.add(
        packed={"variables": [variable.index for variable in variables]},
        cost_table={
            "tuples": {"numbers": [v for key in costs for v in key]},
            "costs": costs.values(),
        },
    )


def _domain(cqm: dimod.ConstrainedQuadraticModel, label: Hashable) -> Sequence[int]:
    if cqm.vartype(label) is dimod.REAL:
        raise ValueError(f"{label!r} is real, and only whole variables are taken")
    if cqm.vartype(label) is dimod.SPIN:
        return [-1, 1]
    low, high = math.ceil(cqm.lower_bound(label)), math.floor(cqm.upper_bound(label))
    if max(-low, high) > _LARGEST_INTEGER:
        raise ValueError(f"{label!r} needs bounds within ±{_LARGEST_INTEGER:,}")
    return range(low, high + 1)


def from_cqm(cqm: dimod.ConstrainedQuadraticModel) -> tuple[Constraints, list[Variable]]:
    model = Constraints()
    domains = {label: _domain(cqm, label) for label in cqm.variables}
    variables = {
        label: model.integer(f"v{k}", d[0], d[-1])
        if isinstance(d, range)
        else model.choice(f"v{k}", d)
        for k, (label, d) in enumerate(domains.items())
    }

    def linear_part(form: dimod.QuadraticModel) -> Expression:
        terms = ((float(bias), variables[label]) for label, bias in form.iter_linear())
        return Expression((1, float(form.offset)), *terms)

    for name, comparison in cqm.constraints.items():
        form = comparison.lhs
        if not form.is_linear() or (form.is_soft() and form.penalty() != "linear"):
            raise ValueError(f"the constraint {name!r} or its penalty is not linear")
        total, bound = linear_part(form), float(comparison.rhs)
        by_sense = {"<=": total.__le__, ">=": total.__ge__, "==": total.__eq__}
        condition = by_sense[comparison.sense.value](bound)
        model.add(condition, name=str(name), weight=form.weight() if form.is_soft() else None)

    model.minimize(linear_part(cqm.objective))
    for u, v, bias in cqm.objective.iter_quadratic():
        if len(domains[u]) * (1 if u == v else len(domains[v])) > _MOST_CELLS:
            raise ValueError(f"the product of {u!r} and {v!r} has over {_MOST_CELLS:,} cases")
        if u == v:
            _add_costs(model, [variables[u]], {(a,): bias * a * a for a in domains[u]})
        else:
            costs: dict[tuple[int, ...], float] = {
                (a, b): bias * a * b for a in domains[u] for b in domains[v] if a and b
            }
            _add_costs(model, [variables[u], variables[v]], costs)
    return model, list(variables.values())


def from_dqm(dqm: dimod.DiscreteQuadraticModel) -> tuple[Constraints, list[Variable]]:
    model = Constraints()
    variables = {
        label: model.integer(f"v{k}", 0, dqm.num_cases(label) - 1)
        for k, label in enumerate(dqm.variables)
    }
    model.problem.objective.offset = dqm.offset
    for u, variable in variables.items():
        _add_costs(model, [variable], dict(np.ndenumerate(dqm.get_linear(u))))
        for v in dqm.adj[u]:
            if variable.index < variables[v].index:
                _add_costs(model, [variable, variables[v]], dqm.get_quadratic(u, v))
    return model, list(variables.values())
