"""The one source of the algorithms' sample sizes and bounds: the definitions in `lemmas/`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from boundcheck import Definitions
from boundcheck.experiments import Trial

from .counts import sample_size


@dataclass(frozen=True)
class Formulas:
    """A paper's `def` lines as methods, and a factor on its sample sizes and deviation bounds."""

    paper: Definitions
    scale: float = 1.0

    @classmethod
    def of(cls, trial: Trial) -> Self:
        return cls(trial.paper, trial.scale)

    def size(self, name: str, *arguments: float) -> int:
        """The sample size of this name, scaled and rounded up."""
        return sample_size(self.scale * float(self.paper.function(name)(*arguments)))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):  # pickle and copy look for these before `paper` is set
            raise AttributeError(name)
        return self.paper.function(name)
