import random
import unittest

import dimod
import dimod.testing
import pytest

from harmonium.ocean import HarmoniumSampler
from support.programs import Daemon, free_port

# dimod makes its samplers while the tests are collected, before any server runs.
ADDRESS = f"127.0.0.1:{free_port()}"


@pytest.fixture(autouse=True, scope="module")
def _served():
    with Daemon("off", "--listen", ADDRESS):
        yield


@dimod.testing.load_sampler_bqm_tests(lambda: HarmoniumSampler(ADDRESS))
class TestDimodsOwnCases(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(HarmoniumSampler(ADDRESS))


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_reads_are_the_lowest_states(vartype):
    bqm = dimod.generators.gnp_random_bqm(list("abcdefghij"), 0.6, vartype, random_state=1)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        found = HarmoniumSampler(ADDRESS).sample(bqm, num_reads=5, num_sweeps=100)
    dimod.testing.assert_sampleset_energies(found, bqm)
    assert list(found.record.energy) == pytest.approx(
        sorted(dimod.ExactSolver().sample(bqm).record.energy)[:5]
    )


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_the_answer_is_never_worse_than_an_initial_state(vartype):
    bqm = dimod.generators.gnp_random_bqm(600, 0.05, vartype, random_state=2)
    sampler = HarmoniumSampler(ADDRESS)
    good = sampler.sample(bqm, num_reads=None, work_limit=100, seed=1)
    assert len(good) == 1
    starts = [dict.fromkeys(reversed(bqm.variables), 1), dict(good.first.sample)]
    found = sampler.sample(bqm, initial_states=starts, work_limit=1, seed=1)
    assert found.first.energy <= good.first.energy


def test_an_empty_model_has_one_sample():
    found = HarmoniumSampler(ADDRESS).sample(dimod.BinaryQuadraticModel({}, {}, 1.5, "SPIN"))
    assert (found.first.sample, found.first.energy) == ({}, 1.5)


@pytest.mark.parametrize("seed", range(4))
def test_a_constrained_model_has_the_lowest_feasible_energies(seed):
    a, b, c, d = random.Random(seed).sample(range(-6, 7), 4)
    x, s, i = (
        dimod.Binary(("x", 0)),
        dimod.Spin(1),
        dimod.Integer("i", lower_bound=-2, upper_bound=4),
    )
    j = dimod.Integer("j", upper_bound=3)
    cqm = dimod.ConstrainedQuadraticModel()
    cqm.set_objective(a * x * i + b * s * j + 0.5 * i * i + c * j + d * s + 7)
    cqm.add_constraint(i + j + 2 * s + 1 <= 4, label="room")
    cqm.add_constraint(i - x >= 1, weight=1.5)
    cqm.add_discrete(["red", "green"])
    exact = dimod.ExactCQMSolver().sample_cqm(cqm).filter(lambda row: row.is_feasible)
    found = HarmoniumSampler(ADDRESS).sample_cqm(cqm, num_reads=6)
    assert found.record.is_feasible.all()
    assert sorted(found.record.energy) == pytest.approx(sorted(exact.record.energy)[:6])

    cqm.add_constraint(i + j >= 7, label="demand")
    assert HarmoniumSampler(ADDRESS).sample_cqm(cqm).info["conflict"] == ["room", "demand"]
    cqm.add_constraint(i * j <= 3, label="area")
    with pytest.raises(ValueError, match=r"'area' .* not linear"):
        HarmoniumSampler(ADDRESS).sample_cqm(cqm)


def test_a_discrete_model_has_the_lowest_energies():
    draw = random.Random(1).uniform
    dqm = dimod.DiscreteQuadraticModel()
    dqm.offset = 3
    for label, cases in zip("dacb", (2, 3, 4, 3), strict=True):
        dqm.add_variable(cases, label)
        dqm.set_linear(label, [draw(-1, 1) for _ in range(cases)])
    for u, v in ("ad", "ac", "bc"):
        dqm.set_quadratic(u, v, {(1, 0): draw(-3, 3), (2, 1): draw(-3, 3)})
    exact = dimod.ExactDQMSolver().sample_dqm(dqm)
    found = HarmoniumSampler(ADDRESS).sample_dqm(dqm, num_reads=4)
    assert sorted(found.record.energy) == pytest.approx(sorted(exact.record.energy)[:4])
