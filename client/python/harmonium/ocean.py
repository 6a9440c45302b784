"""A sampler for D-Wave's Ocean tools."""

from typing import Any

import dimod
import numpy as np

from harmonium._arrays import add_indices, add_numbers
from harmonium._client import Client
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
        num_reads = 1 if num_reads is None else num_reads
        if num_reads < 1:
            raise ValueError("num_reads must be at least 1")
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
        result = self.client.solve(problem, solution_count=min(num_reads, 1000), **options)
        found = [result.message.solution, *result.message.alternatives] if result.feasible else []
        states = np.array([solution.values[:] for solution in found], np.int8).reshape(
            -1, len(variables)
        )
        info = {
            "status": result.status,
            "stop_reason": result.stop_reason,
            "seed": result.message.seed,
        }
        return dimod.SampleSet.from_samples(
            (states, variables),
            bqm.vartype,
            energy=[solution.objective for solution in found],
            info=info,
        )
