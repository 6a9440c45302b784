import itertools
import operator
from fractions import Fraction

import numpy as np
import pytest

import harmonium


def solutions(client, model, *variables):
    result = client.solve(model, solution_count=1000)
    assert result.status in ("optimal", "infeasible")
    found = [result.message.solution, *result.message.alternatives] if result.feasible else []
    return {tuple(solution.values[v.index] for v in variables) for solution in found}


@pytest.mark.parametrize("compare", [operator.lt, operator.gt])
@pytest.mark.parametrize(
    "numbers", ["1 -1 0", "2 3 4.5", "0.1 0.2 0.3", "0.07 -0.21 0", "1/3 1/6 -1/2", "0 0 0"]
)
def test_strict_comparisons_agree_with_fractions(client, compare, numbers):
    a, b, bound = map(Fraction, numbers.split())
    model = harmonium.Constraints()
    x, y = model.integer("x", -3, 3), model.integer("y", -3, 3)
    model.add(compare(float(a) * x + float(b) * y, float(bound)))
    pairs = itertools.product(range(-3, 4), repeat=2)
    assert solutions(client, model, x, y) == {
        (i, j) for i, j in pairs if compare(a * i + b * j, bound)
    }


def test_a_conditional_constraint_applies_only_where_all_its_tests_hold(client):
    model = harmonium.Constraints()
    x, y, b = model.integer("x", 0, 3), model.integer("y", 0, 3), model.boolean("b")
    model.add(x < y, only_if=b)
    model.all_different([x + 1, y], only_if=[~b, x != 0])
    model.table([x, y], [(3, 0)], only_if=x == 3)
    assert solutions(client, model, x, y, b) == {
        (i, j, on)
        for i, j, on in itertools.product(range(4), range(4), range(2))
        if (i < j if on else i == 0 or i + 1 != j) and (i != 3 or j == 0)
    }
    with pytest.raises(TypeError, match=r"only_if .* not x <= 2"):
        model.add(b, only_if=x <= 2)
    model.add(b, only_if=[b, x])
    with pytest.raises(harmonium.HarmoniumError, match=r"constraints\[3\].only_if\[1\]: .*Boolean"):
        client.solve(model)


def test_conditions_order_jobs_with_wide_start_times(client):
    lengths = [30_000, 50_000, 20_000, 40_000]
    model = harmonium.Constraints()
    starts = [model.integer(f"start {k}", 0, 1_000_000) for k in range(4)]
    for i, j in itertools.combinations(range(4), 2):
        before = model.boolean(f"{i} before {j}")
        model.add(starts[i] + lengths[i] <= starts[j], only_if=before)
        model.add(starts[j] + lengths[j] <= starts[i], only_if=~before)
    model.minimize(sum(starts))
    result = client.solve(model, seed=1, work_limit=2000, target=160_000)
    assert [result[start] for start in starts] == [20_000, 90_000, 0, 50_000]


def test_expressions_are_shown_and_evaluated_as_written(client):
    model = harmonium.Constraints()
    x, y = model.integer("x", 2, 2), model.choice("y", [7])
    colour = model.choice("colour", ["red", "blue"])
    model.add(colour == "blue")
    result = client.solve(model)
    for text, value in [
        ("-x + 2 * y - 1", 11),
        ("0.5 * x + 3 * (colour == 'blue')", 4.0),
        ("0", 0),
        ("(y != 7)", 0),
        ("colour", "blue"),
    ]:
        expression = eval(text, {"x": x, "y": y, "colour": colour})
        assert repr(expression) == text
        assert result[expression] == value and type(result[expression]) is type(value)
    with pytest.raises(TypeError, match="not x <= 2"):
        result[x < 3]
    assert repr(x < y) == "x - y <= -1"
    assert repr(y != x + 1) == "y != x + 1"
    assert repr((x == 2) | (colour != "red")) == "(x == 2) | (colour != 'red')"


def test_a_conflict_names_the_rules_that_clash_and_no_others(client):
    model = harmonium.Constraints()
    a, b, c = (model.integer(name, 0, 5) for name in "abc")
    model.add(a + b + c <= 12, name="budget")
    model.add(a < b, name="a first")
    model.add(b < c)
    model.problem.clamps.extend(["a=2", "c=3"])
    result = client.solve(model)
    assert (result.status, result.bound) == ("infeasible", None)
    assert result.conflict == ["a=2", "c=3", "a first", "constraints[2]"]
    assert result.message.conflict_is_minimal
    assert client.submit(model).result().conflict == result.conflict


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_limit_stops_at_a_bound_that_holds(client, sign):
    model = harmonium.Constraints()
    weights = [1000.5 + 37 * k % 101 for k in range(60)]
    take = [model.boolean(f"item {k}") for k in range(60)]
    load = sum(w * t for w, t in zip(weights, take, strict=True))
    model.add(load <= 0.95 * sum(weights))
    (model.maximize if sign > 0 else model.minimize)(sign * load)
    result = client.solve(model, gap_limit=0.1, time_limit=60)
    assert (result.status, result.stop_reason) == ("feasible", "gap_limit")
    assert sign * result.objective <= 0.95 * sum(weights) <= sign * result.bound
    assert result.gap == pytest.approx(1 - result.objective / result.bound)
    assert result.gap <= 0.1
    with pytest.raises(harmonium.HarmoniumError, match="gap_limit: must be a share"):
        client.solve(model, gap_limit=5)


@pytest.mark.parametrize("by_name", [False, True])
def test_a_partial_warm_start_is_kept_and_completed(client, by_name):
    model = harmonium.Constraints()
    rows = [model.choice(f"queen {k}", range(100, 130)) for k in range(30)]
    for slope in (0, 1, -1):
        model.all_different([row + slope * k for k, row in enumerate(rows)])
    given = {rows[3]: 117, rows[20]: 104, rows[29]: 129}
    start = {row.name: value for row, value in given.items()} if by_name else given
    for result in (
        client.solve(model, warm_start=start, seed=1),
        client.submit(model, warm_start=start, seed=2).result(),
    ):
        assert result.status == "optimal"
        assert {row: result[row] for row in given} == given


def test_a_partial_warm_start_binds_nothing_and_is_checked(client):
    model = harmonium.Constraints()
    x, y = model.integer("x", 0, 1000), model.integer("y", 0, 1000)
    model.add(x + 2 * y <= 900)
    model.maximize(x + y)
    for start in ({y: 300}, {y: 1000}, {x: 1, y: np.True_}, {}):
        assert client.solve(model, warm_start=start, seed=1).objective == 900
    with pytest.raises(harmonium.HarmoniumError, match=r"warm_start.labels\[0\]: .*z=1"):
        client.solve(model, warm_start={"z": 1})
    with pytest.raises(harmonium.HarmoniumError, match=r'1001 is outside .* "x"'):
        client.solve(model, warm_start={x: 1001})


def test_progress_says_that_there_is_no_solution_while_a_conflict_is_sought(client):
    model = harmonium.Constraints()
    chain = [model.integer(f"x{k}", 0, 1000) for k in range(1002)]
    for earlier, later in itertools.pairwise(chain):
        model.add(earlier < later)
    run = client.start(model, time_limit=60, progress_interval=0.001)
    assert any(progress.infeasible for progress in run)
    run.cancel()
