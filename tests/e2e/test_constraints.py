import itertools
import json

import pytest

from conftest import EXAMPLES, harmonium, refusal, solve


def named(result):
    return dict(label.split("=") for label in result["solution"]["labels"])


def stated(name):
    return json.loads((EXAMPLES / name).read_text())["constraints"]


@pytest.fixture
def problem_file(tmp_path):
    def write(**problem):
        path = tmp_path / "problem.json"
        path.write_text(json.dumps({"constraints": problem}))
        return path

    return write


def test_the_sudoku_is_filled_in_around_its_clues():
    result, problem = solve(EXAMPLES / "sudoku.json"), stated("sudoku.json")
    assert result["status"] == "STATUS_OPTIMAL"
    assert set(problem["clamps"]) <= set(result["solution"]["labels"])
    for group in problem["constraints"]:
        assert sorted(named(result)[cell] for cell in group["over"]) == list("123456789")


def test_no_queen_attacks_another():
    columns = solve(EXAMPLES / "queens.json")["solution"]["values"]
    for slope in (-1, 0, 1):
        assert len({column + slope * row for row, column in enumerate(columns)}) == 8


def test_south_america_takes_four_colours():
    result = solve(EXAMPLES / "map-colouring.json", "--work-limit", 20)
    colours = named(result)
    assert result["objective"] == len(set(colours.values())) == 4
    assert colours["Brazil"] == "green"
    for border in stated("map-colouring.json")["constraints"]:
        assert len({colours[country] for country in border["over"]}) == 2


def test_the_knapsack_matches_brute_force():
    problem = stated("knapsack.json")
    weights = problem["constraints"][0]["linear"]["coefficients"]

    def total(factors, pack):
        return sum(factor * count for factor, count in zip(factors, pack, strict=True))

    best = max(
        total(problem["objective"]["coefficients"], pack)
        for pack in itertools.product(*[(0, 1)] * 6, range(1, 6))
        if total(weights, pack) <= 12 and pack[1] <= pack[0]
    )
    result = solve(EXAMPLES / "knapsack.json")
    assert (result["status"], result["objective"]) == ("STATUS_OPTIMAL", best)


def test_the_roster_covers_every_shift_and_names_the_wishes_that_it_breaks():
    result = solve(EXAMPLES / "roster.json", "--work-limit", 50)
    labels = set(result["solution"]["labels"])
    for rule in stated("roster.json")["constraints"]:
        if "linear" in rule and "weight" not in rule:
            assert len(labels & set(rule["over"])) >= rule["linear"]["at_least"]
    broken = result["solution"]["violations"]
    assert "B would like Saturday off" in [violation["name"] for violation in broken]
    assert sum(violation["cost"] for violation in broken) == result["objective"]


def test_an_impossible_set_names_the_constraint_that_breaks(problem_file):
    path = problem_file(
        variables=[{"names": list("abcde"), "range": {"min": 1, "max": 4}}],
        constraints=[{"name": "one each", "over": list("abcde"), "all_different": {}}],
    )
    result = solve(path)
    assert result["status"] == "STATUS_INFEASIBLE"
    (violation,) = result["solution"]["violations"]
    assert (violation["name"], violation["hard"], violation["amount"]) == ("one each", True, 1)
    assert "one each" in harmonium("solve", path).stdout


def test_a_listed_value_is_returned_as_its_position_and_its_name(problem_file):
    path = problem_file(
        variables=[{"names": ["size"], "list": {"numbers": [40, 10, 25]}}],
        constraints=[{"over": ["size"], "linear": {"at_most": 30}}],
        objective={"maximize": True, "over": ["size"]},
    )
    result = solve(path)
    assert (result["objective"], result["solution"]["values"]) == (25, [2])
    assert named(result) == {"size": "25"}


def test_a_warm_start_is_read_from_an_earlier_result(tmp_path):
    first = solve(EXAMPLES / "roster.json", "--work-limit", 50)
    (tmp_path / "first.json").write_text(json.dumps(first))
    again = solve(EXAMPLES / "roster.json", "--warm-start", tmp_path / "first.json", "--target", 99)
    assert again["objective"] == first["objective"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"variables": [{"names": ["x", "x"]}]}, "variables"),
        ({"variables": [{"names": ["x", "y"], "range": {"min": 2, "max": 1}}]}, "variables[0]"),
        ({"clamps": ["x=7"]}, "clamps[0]"),
        ({"constraints": [{"over": ["z"], "clause": {}}]}, "constraints[0].over[0]"),
        ({"constraints": [{"over": ["x"]}]}, "constraints[0]"),
        ({"constraints": [{"over": ["x"], "clause": {}, "weight": "NaN"}]}, "weight"),
        ({"constraints": [{"over": ["x"], "clause": {}, "weight": -1}]}, "weight"),
        ({"constraints": [{"packed": {"variables": [2]}, "clause": {}}]}, "packed.variables[0]"),
        ({"constraints": [{"over": ["x"], "equal": {}}]}, "constraints[0]"),
        ({"constraints": [{"over": ["x", "y"], "allowed": {"numbers": [0, 1, 1]}}]}, "allowed"),
        ({"objective": {"over": ["x", "y"], "coefficients": [1]}}, "coefficients"),
    ],
)
def test_a_refusal_names_the_field(problem_file, change, field):
    done = harmonium("solve", problem_file(**{"variables": [{"names": ["x", "y"]}]} | change))
    assert done.returncode == 1
    assert field in done.stderr


def test_a_csv_output_names_the_variables_and_starts_another_run(tmp_path):
    problem, output = EXAMPLES / "roster.json", tmp_path / "week.csv"
    first = solve(problem, "--work-limit", 50, "--output", output)
    rows = [line.split(",") for line in output.read_text("utf-8-sig").splitlines()[1:]]
    assert [f"{name}={value}" for name, value, _ in rows] == first["solution"]["labels"]
    again = solve(problem, "--work-limit", 1, "--warm-start", output)
    assert again["objective"] <= first["objective"]
    output.write_text(output.read_text().replace(rows[3][0], "another"))
    assert "line 5" in harmonium("solve", problem, "--warm-start", output).stderr


def test_a_conflict_is_printed_by_name(problem_file):
    path = problem_file(
        variables=[{"names": ["rain", "picnic", "hat"]}],
        clamps=["rain", "hat"],
        constraints=[
            {"name": "stay dry", "only_if": ["rain"], "over": ["!picnic"], "clause": {}},
            {"over": ["picnic"], "clause": {}},
        ],
    )
    lines = harmonium("solve", path).stdout.partition("conflict")[2].splitlines()
    assert [line.strip() for line in lines] == [
        "these can't all hold:",
        "the clamp rain=1",
        "stay dry",
        "constraints[1]",
    ]


def test_a_warm_start_may_name_a_few_variables(problem_file, tmp_path):
    names = [f"x{k}" for k in range(20)]
    path = problem_file(
        variables=[{"names": names, "range": {"min": 0, "max": 19}}],
        constraints=[{"over": names, "all_different": {}}],
    )
    start = tmp_path / "start.json"
    start.write_text(json.dumps({"solution": {"labels": ["x3=17", "x11=2"]}}))
    result = solve(path, "--warm-start", start)
    assert result["status"] == "STATUS_OPTIMAL"
    assert (named(result)["x3"], named(result)["x11"]) == ("17", "2")


def test_a_table_of_values_as_a_warm_start_leaves_none_open(problem_file, tmp_path):
    path = problem_file(variables=[{"names": ["x"], "list": {"labels": ["a", "b"]}}])
    start = tmp_path / "start.csv"
    start.write_text(f"variable,value,code\nx,a,{-(2**31)}\n")
    assert "every variable" in refusal("solve", path, "--warm-start", start)
