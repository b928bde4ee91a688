"""The experiments that installed packages offer, boundcheck's own among them."""

from importlib.metadata import EntryPoint, entry_points
from typing import Final

from boundcheck.experiments.design import Experiment, ExperimentError

GROUP: Final = "boundcheck.experiments"


def registered() -> dict[str, Experiment]:
    """Every experiment, by name. Each entry point names one, or a list of them."""
    experiments: dict[str, Experiment] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        for experiment in _load(entry):
            if experiments.setdefault(experiment.name, experiment) is not experiment:
                raise ExperimentError(f"{entry.value} repeats the name {experiment.name}")
    return experiments


def _load(entry: EntryPoint) -> list[Experiment]:
    try:
        offered = entry.load()
    except Exception as error:
        message = f"cannot load the experiments of {entry.value}: {type(error).__name__}: {error}"
        raise ExperimentError(message) from error
    experiments = list(offered) if isinstance(offered, list | tuple) else [offered]
    if not all(isinstance(each, Experiment) for each in experiments):
        raise ExperimentError(f"{entry.value} is neither an Experiment nor a list of them")
    return experiments
