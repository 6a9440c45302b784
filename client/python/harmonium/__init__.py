"""A client of the Harmonium solver service. The server does all parsing and solving."""

from harmonium._client import AsyncClient, AsyncJob, AsyncRun, Client, Job, Run
from harmonium._constraints import Constraints
from harmonium._errors import HarmoniumError
from harmonium._expressions import Variable
from harmonium._problems import ising, max_cut, problem_file, qubo
from harmonium._results import Result
from harmonium._tours import tour

__all__ = [
    "AsyncClient",
    "AsyncJob",
    "AsyncRun",
    "Client",
    "Constraints",
    "HarmoniumError",
    "Job",
    "Result",
    "Run",
    "Variable",
    "ising",
    "max_cut",
    "problem_file",
    "qubo",
    "tour",
]
