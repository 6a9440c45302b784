import asyncio
import itertools

import grpc
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import harmonium
from support.programs import ROOT, Daemon, free_port

EXAMPLES = ROOT / "examples"
TORUS = EXAMPLES / "torus.maxcut"


@pytest.mark.parametrize("density", [0.2, 1])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
def test_matrices_mean_what_the_algebra_says(client, form, density):
    random = np.random.default_rng(1)
    matrix = random.integers(-9, 9, (8, 8)) * (random.random((8, 8)) < density)
    fields = random.normal(size=8)
    bits = np.array(list(itertools.product([0, 1], repeat=8)))
    spins = 2 * bits - 1
    assert client.solve(harmonium.qubo(form(matrix))).objective == min(x @ matrix @ x for x in bits)
    result = client.solve(harmonium.ising(form(matrix), fields))
    assert result.objective == pytest.approx(min(s @ matrix @ s + fields @ s for s in spins))
    upper = np.triu(matrix, 1)
    for graph in (upper, upper + upper.T):
        assert client.solve(harmonium.max_cut(form(graph))).objective == max(
            (upper * (x[:, None] != x)).sum() for x in bits
        )


def test_indices_of_every_width_arrive(client):
    places = [0, 127, 128, 16_383, 16_384, 70_000]
    matrix = scipy.sparse.coo_array(([-1] * 6, (places, places)), shape=(70_001, 70_001))
    assert list(harmonium.qubo(matrix).quadratic.rows) == places


def test_tours_progress_and_refusals(client):
    assert client.solve(harmonium.tour([[0, 0], [3, 4], [3, 0]])).objective == 12
    path = client.solve(harmonium.tour(distances=[[0, 1], [5, 0]], open=True, names=["a", "b"]))
    assert (path.labels, path.status) == (["a", "b"], "optimal")
    with client.start(TORUS, time_limit=3600) as run:
        assert next(iter(run)).sequence == 1
    seen = []
    assert (
        client.solve(TORUS, work_limit=5, on_progress=seen.append).objective
        == seen[-1].best_objective
    )
    with pytest.raises(harmonium.HarmoniumError, match="finite") as refused:
        client.solve(harmonium.qubo([[np.nan]]))
    assert refused.value.code == grpc.StatusCode.INVALID_ARGUMENT


def test_operators_agree_with_enumeration(client):
    model = harmonium.Constraints()
    x, y, b = model.integer("x", -2, 3), model.choice("y", [1, 4, 5]), model.boolean("b")
    colour = model.choice("colour", ["red", "blue"])
    model.add(2 * x - y <= 1 - b)
    model.add(x + 2 != y)
    model.add((colour == "red") | ~b | (x == -1))
    model.add(colour != "red", weight=1.5)
    model.table([colour, y], [("blue", 5)], allowed=False)
    model.maximize(sum([x, 3 * b, 0.5 * y, 2 * (y == 4)]) + 10)
    worth = {
        (x, y, b, c): x + 3 * b + 0.5 * y + 2 * (y == 4) + 10 - 1.5 * (c == "red")
        for x, y, b, c in itertools.product(range(-2, 4), [1, 4, 5], [0, 1], ["red", "blue"])
        if 2 * x - y <= 1 - b
        and x + 2 != y
        and (c == "red" or not b or x == -1)
        and (c, y) != ("blue", 5)
    }
    result = client.solve(model)
    assert (
        result.objective
        == worth[result[x], result[y], result[b], result[colour]]
        == max(worth.values())
    )
    with pytest.raises(TypeError, match="each comparison by itself"):
        model.add(0 <= x <= 2)


def test_a_frame_keeps_its_index_its_types_and_its_given_cells(client):
    examples = pd.read_csv(EXAMPLES / "customers.csv")
    examples["large"] = examples.seats > 20
    examples["tier"] = examples.plan.map({"basic": 1, "plus": 2, "premium": 3})
    gaps = (
        examples.head(6)
        .set_axis([9, 9, 7, 6, 5, 4])
        .astype({"seats": "Int64", "large": "boolean", "region": "category", "tier": float})
    )
    holes = gaps.copy()
    for row, column in enumerate(["region", "large", "tier", "seats", "spend"]):
        holes.iloc[row, holes.columns.get_loc(column)] = None
    filled = client.complete(holes, examples, confidence=True)
    pd.testing.assert_frame_equal(
        filled[gaps.columns].drop(columns=["seats", "spend"]), gaps.drop(columns=["seats", "spend"])
    )
    pd.testing.assert_frame_equal(filled[gaps.columns].mask(holes.isna()), holes)
    assert filled.spend_low.iloc[4] <= filled.spend.iloc[4] <= filled.spend_high.iloc[4]
    assert filled.region_confidence.iloc[0] > 0.9

    client.create_model("customers", examples)
    with pytest.warns(UserWarning, match="Atlantis"):
        assert (
            client.complete(pd.DataFrame({"city": ["Cley", "Atlantis"]}), "customers").region[0]
            == "south"
        )
    assert [model.name for model in client.models()] == ["customers"]
    client.delete_model("customers")


def test_a_watch_and_a_submission_outlast_a_restart(tmp_path):
    flags = [
        tmp_path / "store.db",
        "--listen",
        f"127.0.0.1:{free_port()}",
        "--tokens",
        tmp_path / "tokens",
    ]
    (tmp_path / "tokens").write_text("planning secret\n")
    with Daemon(*flags) as first:
        client = harmonium.Client(first.address, token="secret")
        job = client.submit(TORUS, time_limit=1, request_id="once", labels={"a": "b"})
        updates = job.watch()
        sequences = [next(updates).sequence]
    with Daemon(*flags):
        assert client.submit(TORUS, time_limit=1, request_id="once", labels={"a": "b"}).id == job.id
        sequences += [update.sequence for update in updates]
        assert sequences == sorted(set(sequences))
        assert job.result().feasible
        assert [(found.id, found.attempts) for found in client.jobs(["succeeded"], {"a": "b"})] == [
            (job.id, 2)
        ]


def test_a_callbacks_error_is_not_taken_for_a_break_in_the_watch(client):
    def fail(_):
        raise harmonium.HarmoniumError(grpc.StatusCode.UNAVAILABLE, "another server is away")

    job = client.submit(TORUS, time_limit=3600)
    with pytest.raises(harmonium.HarmoniumError, match="another server"):
        job.result(fail, timeout=30)
    job.cancel()


def test_asyncio(server):
    async def use():
        async with harmonium.AsyncClient(server.address) as client:
            results = await asyncio.gather(
                *(client.solve(TORUS, work_limit=3, seed=1) for _ in range(3))
            )
            assert len({result.objective for result in results}) == 1
            job = await client.submit(TORUS, time_limit=3600)
            assert (await anext(job.watch())).sequence > 0
            await job.cancel()
            assert (await job.result()).stop_reason == "cancelled"
            await client.create_model("circuit", EXAMPLES / "circuit.json")
            answer = await client.ask({"R1": "same", "R2": "up", "Vt": "same"}, "circuit")
            assert answer.completions[0].features[0].value == "up"
            await client.delete_model("circuit")
            with pytest.raises(harmonium.HarmoniumError, match="no such job"):
                await client.job("none").result()

    asyncio.run(use())


@pytest.mark.parametrize("values", [[True, False], [1, 2], [0.5, 2.0], ["01", "02"]])
def test_an_empty_column_gets_the_type_of_its_answers(client, values):
    examples = pd.DataFrame({"group": ["a", "b"] * 30, "x": values * 30})
    assert list(client.complete(examples.head(2).assign(x=None), examples).x) == values


def test_a_frames_labels_say_what_its_numbers_are(client):
    names = ["c", "a", "d", "b"]
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 99, (4, 4)), names, names)
    truth = client.solve(harmonium.tour(distances=frame.to_numpy())).objective
    result = client.solve(harmonium.tour(distances=frame.sort_index(), start="d"))
    assert (result.objective, result.labels[0]) == (truth, "d")
    places = pd.DataFrame({"lat": [50, 51, 52], "lon": [0, 20, 5]})
    places.index = ["a", "b", "c"]
    plain = client.solve(harmonium.tour(places=places.to_numpy())).objective
    for frame in (places, places[["lon", "lat"]], places.set_axis(["y", "x"], axis=1)):
        result = client.solve(harmonium.tour(places=frame, start="b"))
        assert (result.objective, result.labels[0]) == (pytest.approx(plain), "b")


def test_every_kind_of_gap_in_a_row_is_filled(client):
    for gap in (None, float("nan"), np.float32("nan"), pd.NA, pd.NaT):
        answer = client.ask({"R1": "up", "R2": gap}, EXAMPLES / "circuit.json").completions[0]
        assert "R2" in [feature.name for feature in answer.features]


def test_filled_numbers_look_like_their_columns(client):
    seats = np.arange(100.0) * 7 % 90
    frame = pd.DataFrame({"seats": seats, "fee": [f"{s:.0f}.25 €" for s in seats]})
    frame.loc[0, "seats"] = frame.loc[1, "fee"] = None
    query = pd.DataFrame({"seats": [3, 3], "fee": ["unknown", None]})
    with pytest.warns(UserWarning, match="unknown"):
        assert 0 <= float(client.complete(query, frame)["fee"][1]) < 90
    filled = client.complete(frame)
    assert filled["seats"][0].is_integer()
    assert 0 <= float(filled["fee"][1].removesuffix(" €")) < 90 and filled["fee"][1].endswith("€")


def test_a_sequence_keeps_its_rules_and_a_model_changes_only_as_told(client):
    model = harmonium.Constraints()
    days = [model.choice(f"day {k}", ["off", "early", "night"]) for k in range(5)]
    model.sequence(days, runs=[(["night"], 1, 2)], forbidden=[("night", "early")])
    model.add((days[0] == "night") != (days[1] == "night"))
    model.maximize(sum(3 * (day == "night") + (day == "early") for day in days))
    assert client.solve(model).objective == 10
    with pytest.raises(ValueError, match="objective already"):
        model.minimize(days[0] == "off")
    with pytest.raises(TypeError, match="Boolean"):
        model.add(~days[0])


def test_a_cancelled_async_run_leaves_its_task_alive(server):
    async def main():
        async with harmonium.AsyncClient(server.address) as client:
            run = client.start(TORUS, time_limit=60)
            with pytest.raises(harmonium.HarmoniumError, match="CANCELLED"):
                await run.result(lambda _: run.cancel())

    asyncio.run(main())


def test_a_compressed_request_is_refused_unread(server):
    with grpc.insecure_channel(server.address, compression=grpc.Compression.Gzip) as channel:
        with pytest.raises(grpc.RpcError) as refusal:
            channel.unary_unary("/harmonium.v1.SolverService/Complete")(bytes(10_000))
        assert refusal.value.code() == grpc.StatusCode.UNIMPLEMENTED
