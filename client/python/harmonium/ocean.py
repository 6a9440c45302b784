"""A sampler for D-Wave's Ocean tools."""

from typing import Any

import dimod
import numpy as np

from harmonium._arrays import add_indices, add_numbers
from harmonium._client import Client
from harmonium._constraints import Constraints
from harmonium._dimod_models import from_cqm, from_dqm
from harmonium._expressions import Variable
from harmonium._results import Result
from harmonium.v1.problem_pb2 import Problem

_OPTIONS = ("time_limit", "work_limit", "target", "stall_limit", "seed", "threads")


def _best_of(states: Any, bqm: dimod.BinaryQuadraticModel) -> list[int] | None:
    """In the model's order of variables and its kind of values, whichever kind they come in."""
    given, labels = dimod.as_samples(states)
    if len(given) == 0:
        return None
    if not np.isin(given, (-1, 0, 1)).all():
        raise ValueError("initial_states must hold spins or bits")
    places = {label: k for k, label in enumerate(labels)}
    # A variable that the states leave out takes the low value, from one more column.
    ordered = np.pad(given, ((0, 0), (0, 1)))[:, [places.get(v, -1) for v in bqm.variables]]
    values = np.where(ordered > 0, 1, min(bqm.vartype.value))
    best: list[int] = values[bqm.energies((values, list(bqm.variables))).argmin()].tolist()
    return best


def _solution_count(num_reads: int | None) -> int:
    if num_reads is not None and num_reads < 1:
        raise ValueError("num_reads must be at least 1")
    return min(num_reads or 1, 1000)


def _info(result: Result) -> dict[str, Any]:
    info = {"status": result.status, "stop_reason": result.stop_reason, "seed": result.message.seed}
    return {**info, "conflict": result.conflict} if result.conflict else info


class HarmoniumSampler(dimod.Sampler):  # type: ignore[misc]
    """Takes Client's arguments."""

    def __init__(self, address: str = "127.0.0.1:50051", **connection: Any) -> None:
        self.client = Client(address, **connection)

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in ("num_reads", "initial_states", *_OPTIONS)}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def close(self) -> None:
        self.client.close()

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        num_reads: int | None = None,
        initial_states: Any = None,
        **parameters: Any,
    ) -> dimod.SampleSet:
        """Up to `num_reads` distinct low-energy states, from one search. The best is never worse
        than any of `initial_states`. Another sampler's own parameters, such as num_sweeps, are
        ignored with a warning."""
        count = _solution_count(num_reads)
        options = self.remove_unknown_kwargs(**parameters)
        variables = list(bqm.variables)
        if not variables:
            only = (np.empty((1, 0), np.int8), variables)
            return dimod.SampleSet.from_samples(only, bqm.vartype, energy=[bqm.offset])
        if initial_states is not None:
            options["warm_start"] = _best_of(initial_states, bqm)
        linear, (rows, columns, weights), offset = bqm.to_numpy_vectors(variables)
        form = "FORM_ISING" if bqm.vartype is dimod.SPIN else "FORM_QUBO"
        problem = Problem(quadratic={"form": form, "offset": float(offset)})
        add_numbers(problem.quadratic, "linear", linear)
        add_indices(problem.quadratic, "rows", rows)
        add_indices(problem.quadratic, "columns", columns)
        add_numbers(problem.quadratic, "weights", weights)
        result = self.client.solve(problem, solution_count=count, **options)
        found = [result.message.solution, *result.message.alternatives] if result.feasible else []
        states = np.array([solution.values[:] for solution in found], np.int8).reshape(
            -1, len(variables)
        )
        return dimod.SampleSet.from_samples(
            (states, variables),
            bqm.vartype,
            energy=[solution.objective for solution in found],
            info=_info(result),
        )

    def sample_cqm(
        self, cqm: dimod.ConstrainedQuadraticModel, num_reads: int | None = None, **parameters: Any
    ) -> dimod.SampleSet:
        """Where no feasible sample is found, there is the one that breaks least."""
        states, info = self._solved(*from_cqm(cqm), num_reads, parameters)
        found = dimod.SampleSet.from_samples_cqm((states, list(cqm.variables)), cqm)
        found.info.update(info)
        return found

    def sample_dqm(
        self, dqm: dimod.DiscreteQuadraticModel, num_reads: int | None = None, **parameters: Any
    ) -> dimod.SampleSet:
        states, info = self._solved(*from_dqm(dqm), num_reads, parameters)
        samples = (states, list(dqm.variables))
        return dimod.SampleSet.from_samples(samples, "DISCRETE", dqm.energies(samples), info=info)

    def _solved(
        self,
        model: Constraints,
        variables: list[Variable],
        num_reads: int | None,
        parameters: dict[str, Any],
    ) -> tuple[Any, dict[str, Any]]:
        if "initial_states" in parameters:
            raise ValueError("initial_states is only for binary quadratic models")
        options = self.remove_unknown_kwargs(**parameters)
        result = self.client.solve(model, solution_count=_solution_count(num_reads), **options)
        best = [result.message.solution] if result.message.HasField("solution") else []
        states = [
            [v._term.at(solution.values) for v in variables]
            for solution in (*best, *result.message.alternatives)
        ]
        return np.array(states, np.int32).reshape(len(states), len(variables)), _info(result)
