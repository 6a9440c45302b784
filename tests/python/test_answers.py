"""Problems as their owners state them, with no options."""

import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest

import harmonium
from harmonium.v1.completion_pb2 import CompletionModel
from harmonium.v1.problem_pb2 import Problem

SQUARE = np.array([[0, 7, 4, 11], [7, 0, 9, 8], [4, 9, 0, 10], [11, 8, 10, 0]], float)


def file(format, text):
    return Problem(file={"format": format, "text": text})


@pytest.mark.parametrize(
    "titles",
    [
        ["stop_lon", "stop_lat"],
        ["Latitude", "Longitude"],
        ["LonDeg", "LatDeg"],
        ["id", "x", "y"],
        ["id", "xcoord", "ycoord"],
        ["x", "y", "demand"],
        ["y", "z", "x"],
    ],
)
def test_a_frame_is_read_as_the_same_csv(client, titles):
    numbers = np.random.default_rng(1).uniform(-60, 60, (9, len(titles)))
    frame = pd.DataFrame(numbers, columns=titles).assign(town=list("abcdefghi"))
    saved = client.solve(file("points", frame.to_csv(index=False)))
    sent = client.solve(harmonium.tour(frame))
    assert (sent.objective, sent.labels, sent.notes) == (saved.objective, saved.labels, saved.notes)
    assert sent.message.family == "tour"
    if len(titles) == 2:
        assert client.solve(harmonium.tour(places=frame)).objective == saved.objective


def test_a_frame_without_telling_titles_is_read_in_order_and_says_so(client):
    rows = np.random.default_rng(2).uniform(-60, 60, (7, 2))
    for role in ("points", "places"):
        result = client.solve(harmonium.tour(**{role: pd.DataFrame(rows)}))
        assert result.objective == client.solve(harmonium.tour(**{role: rows})).objective
        assert "are taken for" in result.notes[0]
    with pytest.raises(harmonium.HarmoniumError, match='row 1: column "y" is empty'):
        client.solve(harmonium.tour(pd.DataFrame({"x": [0, 1, 2], "y": [0, None, 2]})))


def test_legs_can_be_required_and_forbidden_by_name_or_position(client):
    frame = pd.DataFrame({"name": list("abcd"), "x": [0, 3, 3, 0], "y": [0, 0, 4, 4]})
    assert client.solve(harmonium.tour(frame, required=[("a", "c")])).objective == 16
    result = client.solve(harmonium.tour(frame, forbidden=[(0, 1)], start="d"))
    assert (result.objective, result.labels[0]) == (18, "d")
    with pytest.raises(harmonium.HarmoniumError, match=r'required\.to_names: "e" is not'):
        client.solve(harmonium.tour(frame, required=[("a", "e")]))


def test_a_missing_distance_is_a_leg_that_cannot_be_used(client):
    closed = SQUARE == 7
    with_nan = np.where(closed, np.nan, SQUARE)
    for distances in (
        np.ma.array(SQUARE, mask=closed),
        list(np.ma.array(SQUARE, mask=closed)),
        np.where(closed, np.inf, SQUARE),
        pd.DataFrame(with_nan).astype("Float64"),
        np.where(closed, None, SQUARE).tolist(),
    ):
        assert client.solve(harmonium.tour(distances=distances)).objective == 32
    text = json.dumps({"tour": {"matrix": {"distances": with_nan.tolist()}}})
    for word in ("NaN", "null", "Infinity"):
        assert client.solve(file("json", text.replace("NaN", word))).objective == 32
    with pytest.raises(harmonium.HarmoniumError, match="triangle is all zeros"):
        client.solve(harmonium.tour(distances=np.triu(SQUARE)))
    assert client.solve(harmonium.tour(distances=np.triu(SQUARE), directed=True)).objective == 11


def test_a_large_tour_keeps_off_its_unusable_legs(client):
    random = np.random.default_rng(3)
    distances = np.where(random.random((120, 120)) < 0.6, np.inf, random.uniform(1, 9, (120, 120)))
    result = client.solve(harmonium.tour(distances=distances), work_limit=50)
    assert distances[result.values, np.roll(result.values, -1)].sum() == pytest.approx(
        result.objective
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"tour": {"points": {"x": [0, 1], "y": [0, 1], "x": [2], "y": [2]}}}',
        '{"quadratic": {"form": "FORM_QUBO", "variableCount": 1, "variable_count": 2}}',
        '{"completion": {"given": {"a": "1", "\\u0061": "2"}}}',
    ],
)
def test_a_repeated_json_key_is_refused(client, text):
    with pytest.raises(harmonium.HarmoniumError, match=r"line 1: the key .* is there twice"):
        client.solve(file("json", text))


def test_fractions_neither_break_nor_forgive_a_rule(client):
    model = harmonium.Constraints()
    amount, fee = model.integer("amount", 7 * 10**8, 7 * 10**8), model.integer("fee", 0, 10**9)
    model.add(0.035 * amount - fee == 0)
    model.add(0.1 * (amount - 7 * 10**8 + 3) + 1e6 >= 1_000_000.3)
    model.add((1 / 3) * (3e6 * amount) >= 1e6 * amount)
    model.add((0.1 + 0.2) * amount <= 0.3 * amount)
    grams, shut = model.integer("grams", 0, 10**9), model.integer("shut", 0, 0)
    model.add(2e-6 * grams - 1e6 * shut <= 0)
    model.maximize(grams)
    result = client.solve(model)
    assert (result.status, result[fee], result[grams]) == ("optimal", 24_500_000, 0)


def test_a_comparison_without_variables_is_a_constraint_too(client):
    model = harmonium.Constraints()
    model.maximize(model.boolean("on"))
    model.add(sum([]) <= 1)
    assert client.solve(model).objective == 1
    model.add(sum([]) >= 2, name="cover Sunday")
    result = client.solve(model)
    assert result.status == "infeasible"
    assert [(v.constraint, v.name) for v in result.violations] == [(1, "cover Sunday")]


def both_ways():
    """Each family as a file, and as the same problem in its own message."""
    random = np.random.default_rng(4)
    size = 90
    edges = [(a, b) for a in range(size) for b in range(a) if random.random() < 0.5]
    degree = int(np.bincount(np.ravel(edges)).max())
    everything = {"variables": list(range(size))}
    colouring = {
        "variables": [{"count": size, "range": {"min": 0, "max": degree}}],
        "constraints": [{"packed": {"variables": edge}, "not_equal": {}} for edge in edges],
        "objective": {"distinct": [{"packed": everything}]},
    }
    lines = "".join(f"e {a + 1} {b + 1}\n" for a, b in edges)
    yield file("col", f"p edge {size} {len(edges)}\n{lines}"), Problem(constraints=colouring)

    adjacency = np.zeros((size, size))
    adjacency[tuple(np.transpose(edges))] = 1
    lines = "".join(f"{a + 1} {b + 1} 1\n" for a, b in edges)
    yield file("maxcut", f"{size} {len(edges)}\n{lines}"), harmonium.max_cut(adjacency)

    points = random.integers(1000, size=(300, 2))
    yield file("points", "x,y\n" + "".join(f"{x},{y}\n" for x, y in points)), harmonium.tour(points)

    clauses = [random.choice(size, 3, replace=False) for _ in range(900)]
    signs = random.integers(2, size=(900, 3))
    literals = (np.array(clauses) + 1) * (2 * signs - 1)
    packed = [
        {"variables": c, "tests": [1] * 3, "values": s} for c, s in zip(clauses, signs, strict=True)
    ]
    soft = [{"packed": terms, "clause": {}, "weight": 1} for terms in packed]
    yield (
        file("wcnf", "".join(f"1 {a} {b} {c} 0\n" for a, b, c in literals)),
        Problem(constraints={"variables": [{"count": size}], "constraints": soft}),
    )

    flows, distances = random.integers(9, size=(2, 25 * 25))
    places = {"variables": list(range(25))}
    assignment = {
        "variables": [{"count": 25, "range": {"min": 0, "max": 24}}],
        "constraints": [{"packed": places, "all_different": {}}],
        "objective": {"pairwise": [{"packed": places, "flows": flows, "distances": distances}]},
    }
    yield (
        file("qaplib", " ".join(map(str, [25, *flows, *distances]))),
        Problem(constraints=assignment),
    )

    weights = random.uniform(0.1, 1, (29, 4)).round(3)
    scopes = "".join(f"2 {k} {k + 1}\n" for k in range(29))
    tables = "".join(f"4 {' '.join(map(str, row))}\n" for row in weights)
    network = {
        "features": [{"name": str(k), "values": ["0", "1"]} for k in range(30)],
        "factors": [
            {"features": [str(k), str(k + 1)], "weights": w} for k, w in enumerate(weights)
        ],
    }
    yield (
        file("uai", f"MARKOV 30 {'2 ' * 30} 29\n{scopes}{tables}"),
        Problem(completion={"model": {"tables": network}}),
    )


@pytest.mark.parametrize("pair", list(both_ways()), ids=lambda pair: pair[0].file.format)
def test_each_family_does_as_well_through_its_message_as_through_its_file(client, pair):
    saved, sent = (client.solve(problem, work_limit=20, seed=1) for problem in pair)
    assert sent.objective == saved.objective


def test_a_colouring_with_a_fixed_charge_is_still_a_colouring(client):
    _, problem = next(both_ways())
    plain = client.solve(problem, work_limit=20, seed=1).objective
    problem.constraints.objective.offset = 100
    assert client.solve(problem, work_limit=20, seed=1).objective == plain + 100


@pytest.mark.parametrize(("typos", "least"), [(0, 0.99), (0.01, 0.85)])
def test_a_row_is_never_its_own_evidence(client, typos, least):
    random = np.random.default_rng(5)
    town = random.integers(150, size=1500)
    truth = pd.DataFrame({"town": [f"t{k}" for k in town], "county": [f"c{k % 30}" for k in town]})
    for k in range(8):
        truth[f"noise{k}"] = [f"n{value}" for value in random.integers(40, size=1500)]
    truth.loc[random.random(1500) < typos, "county"] = "c0"
    gaps = random.random(1500) < 0.1
    frame = truth.assign(county=truth.county.mask(gaps))
    response = client.ask(frame, frame)
    filled = [row.features[0].value for row in response.completions if row.features]
    right = np.mean(filled == truth.county[gaps])
    printed = next(c.accuracy for c in response.model.columns if c.name == "county")
    assert right > least
    assert right == pytest.approx(printed, abs=0.1)  # Holding rows back costs a few points.


def test_the_usual_markers_are_gaps_unless_they_are_codes(client):
    rows = [
        ("no", "east", "EU"),
        ("NA", "west", "NA"),
        ("NA", "west", "NA"),
        ("yes", "west", "APAC"),
    ]
    examples = pd.DataFrame(
        [*rows, ("yes", "west", "NA")] * 10, columns=["smoker", "ward", "region"]
    )
    query = pd.DataFrame({"smoker": [None, "NA"], "ward": ["west", "east"], "region": ["NA", "EU"]})
    with pytest.warns(UserWarning, match='"NA" counts as a gap'):
        filled = client.complete(query, examples)
    assert (list(filled.smoker), list(filled.region)) == (["yes", "no"], ["NA", "EU"])
    with warnings.catch_warnings(action="error"):
        assert list(client.complete(query, examples, missing=[]).smoker) == ["NA", "NA"]


@pytest.mark.parametrize("stray", ["n/a", "#DIV/0!", "pending"])
def test_one_text_among_numbers_is_a_gap(client, stray):
    text = "size,cost\n" + "".join(f"{k % 3},{stray if k == 9 else k + 0.25}\n" for k in range(60))
    frame = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    response = client.ask(frame, frame)
    assert [column.numeric for column in response.model.columns] == [False, True]
    assert any(stray in note for note in response.notes)
    assert len(response.completions[9].features) == (stray != "pending")


def test_a_long_unseen_value_in_any_script_gets_a_note(client):
    examples = pd.DataFrame({"town": ["a", "b"] * 5, "ward": ["x", "y"] * 5})
    response = client.ask({"town": "x" + "Новосибирск" * 9}, examples)
    assert "Новосибирск" in response.completions[0].notes[0]


@pytest.mark.parametrize("seed", range(4))
def test_sampling_crosses_between_modes_that_hard_tables_hold_apart(client, seed):
    names = [f"v{k}" for k in range(24)]
    same = np.eye(3).ravel()
    factors = [{"features": [a, b], "weights": same} for a in names for b in names if a < b]
    tables = {
        "features": [{"name": name, "values": list("xyz")} for name in names],
        "factors": [{"features": ["v0"], "weights": [1, 3, 1]}, *factors],
    }
    # The other rows have no gaps, and only shrink the first one's share of the work.
    rows = pd.DataFrame([{}, *[dict.fromkeys(names, "x")] * 20], columns=names)
    row = client.ask(rows, CompletionModel(tables=tables), seed=seed).completions[0]
    chances = [row.features[5].probabilities[value] for value in "xyz"]
    assert chances == pytest.approx([0.2, 0.6, 0.2], abs=0.06)
    assert not row.exact
    assert row.sampling_error > 0


@pytest.mark.parametrize("size", [1e12, 1e12 + 0.1, 1e15])
def test_large_harmonies_that_differ_by_one_are_no_tie(client, size):
    written = {
        "features": [{"name": "pick", "values": ["first", "second"]}],
        "traces": [
            {"values": {"pick": value}, "strength": size + k}
            for k, value in enumerate(["first", "second"], 1)
        ],
    }
    row = client.ask({}, CompletionModel(written=written)).completions[0]
    assert (row.features[0].probabilities["second"], len(row.ties)) == (1, 0)
