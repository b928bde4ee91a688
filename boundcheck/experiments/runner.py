"""Running the trials. Each has a seed of its own, so the result does not depend on the jobs."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, Final

from boundcheck.api import FilePath, load
from boundcheck.experiments.design import Case, Experiment, ExperimentError, Measurement, Trial
from boundcheck.experiments.outcomes import judge
from boundcheck.experiments.plots import plots_of
from boundcheck.experiments.registry import registered
from boundcheck.experiments.results import ExperimentResult
from boundcheck.run.sources import PAPERS, UnknownName

if TYPE_CHECKING:
    from boundcheck.run.definitions import Definitions

MOST_TRIALS: Final = 100_000  # of a case; every measurement is kept until the case is judged
_MOST_JOBS: Final = 8  # by default
_BATCHES: Final = 4  # for each job, at least; each costs a copy of the definitions


def find(names: Sequence[str]) -> list[Experiment]:
    """The registered experiments of these names, where `all` stands for every one."""
    known = registered()
    for name in names:
        if name not in known and name != "all":
            raise ExperimentError(str(UnknownName("experiment", name, known)))
    return [known[name] for name in (known if "all" in names else dict.fromkeys(names))]


def run(
    experiment: Experiment | str,
    *,
    seed: int = 0,
    trials: int | None = None,
    scale: float = 1.0,
    set: Mapping[str, Any] | None = None,
    control: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ExperimentResult:
    """Run an experiment, or with `control` its negative control.

    `trials` replaces each case's own number, `scale` is handed to every trial, and `set` gives
    constants other values. `progress` is called with the trials done and the trials in all.
    """
    _check_options(seed, trials, scale, jobs)
    if isinstance(experiment, str):
        if experiment == "all":
            raise ExperimentError("run takes one experiment; loop over registered() for them all")
        (experiment,) = find([experiment])
    cases, overrides = experiment.cases, dict(set or {})
    if control:
        cases = experiment.control.cases or cases
        scale *= experiment.control.scale
        overrides |= experiment.control.set
    if trials is not None:
        cases = [replace(case, trials=trials) for case in cases]
    paper = load_paper(experiment.paper, overrides)
    measured = _measure(experiment.name, cases, paper, scale, seed, jobs, progress)
    checks = judge(measured)
    if not checks:
        raise ExperimentError(f"{experiment.name} measured nothing against a claim")
    plots = plots_of(
        (case.series or case.label, measurement)
        for case in cases
        for trial in measured[case.label]
        for measurement in trial
    )
    fault = experiment.control.fault if control else None
    typed = {name: str(value) for name, value in overrides.items()}
    return ExperimentResult(
        experiment.name, experiment.title, fault, seed, scale, typed, checks, plots
    )


def load_paper(paper: FilePath, overrides: Mapping[str, Any]) -> "Definitions":
    """A user's files may be edited between runs, but a bundled paper is read only once."""
    if isinstance(paper, str) and paper in PAPERS and not overrides:
        return _load_bundled(paper)
    return load(paper, set=overrides)


@cache
def _load_bundled(paper: str) -> "Definitions":
    return load(paper)


def _check_options(seed: int, trials: int | None, scale: float, jobs: int | None) -> None:
    if seed < 0:
        raise ExperimentError(f"the seed must not be negative, but is {seed}")
    if trials is not None and not 1 <= trials <= MOST_TRIALS:
        raise ExperimentError(f"trials must be from 1 to {MOST_TRIALS:,}, not {trials}")
    if not 0 < scale < math.inf:
        raise ExperimentError(f"the scale must be a positive number, not {scale}")
    if jobs is not None and jobs < 1:
        raise ExperimentError(f"jobs must be at least 1, not {jobs}")


def _measure(
    name: str,
    cases: Sequence[Case],
    paper: "Definitions",
    scale: float,
    seed: int,
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
) -> dict[str, list[list[Measurement]]]:
    from joblib import Parallel, cpu_count, delayed

    jobs = jobs or min(cpu_count(), _MOST_JOBS)
    parts = math.ceil(jobs * _BATCHES / len(cases))
    batches = [(case, indices) for case in cases for indices in _split(case.trials, parts)]
    finished = Parallel(n_jobs=jobs, return_as="generator")(
        delayed(_run_batch)(name, case, indices, paper, scale, seed) for case, indices in batches
    )
    measured: dict[str, list[list[Measurement]]] = {case.label: [] for case in cases}
    done, total = 0, sum(case.trials for case in cases)
    for (case, _), trials in zip(batches, finished, strict=True):
        measured[case.label] += trials
        done += len(trials)
        if progress:
            progress(done, total)
    return measured


def _split(count: int, parts: int) -> list[range]:
    size = math.ceil(count / parts)
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def _run_batch(
    name: str, case: Case, indices: range, paper: "Definitions", scale: float, seed: int
) -> list[list[Measurement]]:
    from numpy.random import SeedSequence, default_rng
    from threadpoolctl import threadpool_limits

    stream = int.from_bytes(hashlib.sha256(f"{name}\n{case.label}".encode()).digest()[:16])
    rngs = (default_rng(SeedSequence(seed, spawn_key=(stream, index))) for index in indices)
    # How a matrix product rounds depends on its threads, which joblib ties to the number of jobs.
    with threadpool_limits(1):
        try:
            return [list(case.measure(Trial(rng, paper, scale))) for rng in rngs]
        except ExperimentError as error:
            raise ExperimentError(f"{name}, {case.label}: {error}") from None
        except Exception as error:
            message = f"{name}, {case.label}: a trial raised {type(error).__name__}: {error}"
            raise ExperimentError(message) from error
