"""The tuned numbers can be listed, and overridden without a rebuild."""

import json
import os
import subprocess

import pytest

from support.programs import BIN, ROOT


def run(tuning, program, *arguments):
    environment = os.environ | {"HARMONIUM_TUNING": tuning}
    return subprocess.run(
        [BIN / program, *arguments], env=environment, capture_output=True, text=True, check=False
    )


def solved(tuning):
    flags = ["--json", "--seed=1", "--work-limit=3"]
    return run(tuning, "harmonium", "solve", ROOT / "examples/torus.maxcut", *flags)


def test_each_has_a_name_of_its_own_and_a_source():
    lines = run("sat.walk.power=3", "harmoniumd", "--list-tuning").stdout.splitlines()
    assert "sat.walk.power=3 published" in lines
    assert "portfolio.claims.weighting=0.15 ours" in lines
    assert len({line.partition("=")[0] for line in lines}) == len(lines) > 400


def test_an_override_changes_the_search():
    def course(tuning):
        result = json.loads(solved(tuning).stdout)
        return result["work"], result["solution"]["values"]

    assert course("") == course("quadratic.cooling.hot_rate=0.14")
    assert course("") != course("quadratic.cooling.hot_rate=0.5")


@pytest.mark.parametrize("tuning", ["sat.walk.powr=3", "sat.walk.power=three", "sat.walk.power"])
def test_a_mistake_is_refused(tuning):
    for done in (solved(tuning), run(tuning, "harmoniumd", "--list-tuning")):
        assert done.returncode != 0
        assert "HARMONIUM_TUNING" in done.stderr
