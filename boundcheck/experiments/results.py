"""What a run of an experiment gives."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from boundcheck.experiments.drawing import to_svg
from boundcheck.experiments.outcomes import Check, Outcome, combined
from boundcheck.experiments.plots import Plot


@dataclass(frozen=True, repr=False)
class ExperimentResult:
    """True only if all is as expected: consistent or, for a negative control, violated."""

    name: str
    title: str
    fault: str | None  # what was planted, if this is a run of the negative control
    seed: int
    scale: float
    set: Mapping[str, str]
    checks: tuple[Check, ...]
    plots: tuple[Plot, ...]

    @property
    def outcome(self) -> Outcome:
        return combined(self.checks)

    @property
    def heading(self) -> str:
        """The title, and whatever makes this run differ from the claim as stated."""
        changes = [f"{name} = {value}" for name, value in self.set.items()]
        if self.scale != 1:
            changes.append(f"scale {self.scale:g}")
        control = "" if self.fault is None else f". Negative control: {self.fault}"
        return self.title + control + (f" ({', '.join(changes)})" if changes else "")

    @property
    def exit_status(self) -> int:
        if self.fault is not None:
            return 0 if self.outcome is Outcome.VIOLATED else 1
        if self.outcome is Outcome.VIOLATED:
            return 1
        return 0 if any(check.could_fail for check in self.checks) else 3

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "outcome": self.outcome.value} | asdict(self)

    def to_svg(self) -> str:
        """The figure, as one `<svg>` element."""
        return to_svg(self.plots, self.heading)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def __repr__(self) -> str:
        return f"<{self.name}: {self.outcome}>"
