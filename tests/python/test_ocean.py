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
