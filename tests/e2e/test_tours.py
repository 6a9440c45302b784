import csv
import json
from xml.etree import ElementTree

import pytest

from conftest import EXAMPLES, harmonium, solve

CAPITALS = EXAMPLES / "capitals.csv"


def test_the_csv_comes_back_in_visiting_order_and_the_route_is_drawn(tmp_path):
    files = ["--output", tmp_path / "route.csv", "--plot", tmp_path / "route.svg"]
    result = solve(CAPITALS, "--start", "Lisbon", "--end", "Athens", "--work-limit", 20, *files)
    labels = result["solution"]["labels"]
    assert (labels[0], labels[-1]) == ("Lisbon", "Athens")
    given = {row["city"]: row for row in csv.DictReader(CAPITALS.read_text().splitlines())}
    written = list(csv.DictReader((tmp_path / "route.csv").read_text().splitlines()))
    assert written == [given[label] for label in labels]
    svg = ElementTree.parse(tmp_path / "route.svg")
    assert len(svg.findall("{*}circle")) == len(given)
    assert "Athens" in [text.text for text in svg.findall("{*}text")]


@pytest.mark.parametrize("name", ["best.tour", "best.csv"])
def test_a_written_route_is_a_warm_start(tmp_path, name):
    best = solve(CAPITALS, "--work-limit", 20, "--output", tmp_path / name)
    flags = ["--method", "edge-neurons", "--work-limit", 1]
    assert solve(CAPITALS, *flags)["objective"] > best["objective"]
    assert solve(CAPITALS, *flags, "--warm-start", tmp_path / name)["solution"] == best["solution"]


def test_a_matrix_of_one_way_times():
    result = solve(EXAMPLES / "one-way-minutes.csv", "--format", "matrix")
    assert (result["status"], result["objective"]) == ("STATUS_OPTIMAL", 31)
    assert result["solution"]["labels"] == ["depot", "bakery", "school", "clinic", "market"]


def test_json_with_required_and_forbidden_edges(tmp_path):
    result = solve(EXAMPLES / "inspection.json")
    assert result["solution"]["labels"] == ["gate", "pump", "tank", "valve", "mast", "office"]
    problem = json.loads((EXAMPLES / "inspection.json").read_text())
    problem["tour"]["forbidden"] = problem["tour"]["required"]
    (tmp_path / "impossible.json").write_text(json.dumps(problem))
    impossible = solve(tmp_path / "impossible.json")
    assert impossible["status"] == "STATUS_INFEASIBLE"
    assert "solution" not in impossible


@pytest.mark.parametrize(
    ("tour", "message"),
    [
        ({}, "tour.distances"),
        ({"points": {"x": [1, 2], "y": [1]}}, "tour.points.y: has 1 entries"),
        ({"matrix": {"distances": [1, 2, 3]}}, "tour.matrix.distances: has 3"),
        ({"points": {}, "required": {"from": [1]}}, "tour.required.to: has 0"),
    ],
)
def test_refusals_name_the_field(tour, message):
    done = harmonium("solve", "-", "--format", "json", input=json.dumps({"tour": tour}))
    assert done.returncode == 1
    assert message in done.stderr


def test_the_screen_and_the_output_count_stops_alike(tmp_path):
    problem, output = tmp_path / "plain.json", tmp_path / "route.csv"
    problem.write_text('{"tour": {"points": {"x": [0, 3, 0, 3], "y": [0, 4, 4, 0]}}}')
    screen = harmonium("solve", problem, "--output", output).stdout
    assert "solution   1 3 2 4\n" in screen
    assert output.read_text().split() == ["stop", "1", "3", "2", "4"]

    problem, output = tmp_path / "zero.tsp", tmp_path / "route.tour"
    nodes = "0 0 0\n1 3 4\n2 0 4\n3 3 0\n"
    problem.write_text(f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{nodes}")
    screen = harmonium("solve", problem, "--output", output).stdout
    assert "solution   0, 2, 1, 3\nnote " in screen
    assert "TOUR_SECTION\n0\n2\n1\n3\n-1" in output.read_text()
    assert solve(problem, "--warm-start", output)["objective"] == 14
