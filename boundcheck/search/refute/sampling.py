"""Turn arrays of genes into points that meet a plan's constraints.

A gene says where in its range a variable lies, on a logarithmic scale towards either end. The
range depends on the variables before it, so a gene at its limit keeps a hypothesis tight however
the other variables move.
"""

from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np

from boundcheck.logic.terms import Op, Sort, Term
from boundcheck.search.refute.floats import WIDEST_MARGIN, Array, Batch
from boundcheck.search.refute.plan import Plan, Step
from boundcheck.search.refute.solving import edges

GENE_LIMIT: Final = 7.0
INSET: Final = 1e-10  # how far inside an end a value stays when rounding could carry it out


def random_genes(rng: np.random.Generator, variables: int, count: int) -> Array:
    """One column for each point: mostly moderate, some extreme, some at the ends of ranges."""
    spread = rng.choice([0.7, 1.2, 1.8, 2.8], size=count)
    genes = rng.normal(size=(variables, count)) * spread + rng.normal(size=count) * (spread / 3)
    at_end = rng.random((variables, count)) < rng.choice([0, 0.15, 0.5], size=count)
    return np.asarray(
        np.where(at_end, np.sign(genes) * GENE_LIMIT, genes).clip(-GENE_LIMIT, GENE_LIMIT)
    )


class Sampler:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.variables = [step.variable for step in plan.steps]
        with np.errstate(all="ignore"):
            self._ranges = [_Range(step) for step in plan.steps]

    def decode(
        self, genes: Array, fixed: Mapping[Term, Array] | None = None
    ) -> tuple[dict[Term, Array], Array]:
        """Each variable's values, and by how much each point misses the constraints."""
        columns: dict[Term, Array] = {}
        batch = Batch({})
        shortfall = np.zeros(genes.shape[1])
        with np.errstate(all="ignore"):
            for step, extent, gene in zip(self.plan.steps, self._ranges, genes, strict=True):
                given = fixed.get(step.variable) if fixed else None
                column = extent.choose(gene, batch, columns) if given is None else given
                columns[step.variable] = column
                batch.assign(step.variable, column)
                for constraint in extent.unsure if given is None else step.constraints:
                    shortfall += np.fmin(np.maximum(-batch.margin(constraint), 0), WIDEST_MARGIN)
                shortfall += ~np.isfinite(column) * WIDEST_MARGIN
        return columns, shortfall


class _Range:
    """The values open to one variable."""

    def __init__(self, step: Step) -> None:
        self._step = step
        variable = step.variable
        own = [constraint for constraint in step.solved if len(constraint.free) == 1]
        self._joint = [constraint for constraint in step.solved if len(constraint.free) > 1]
        self._joint_edges = _edges_of(self._joint, variable)
        self._low, self._high = np.array([-np.inf]), np.array([np.inf])
        self.unsure = step.constraints
        if own and not step.pins:
            cuts = [Batch({}).value(edge) for edge in _edges_of(own, variable)]
            low, high, found = self._hull(own, cuts, {}, 1)
            batch = Batch({variable: np.concatenate([low, high])})
            closed = np.all([batch.margin(constraint) > 0 for constraint in own], axis=0)
            self._low = low if closed[0] else self._inside(low, 1)
            self._high = high if closed[1] else self._inside(high, -1)
            if found and variable.sort is Sort.REAL:
                bounds = [c for c in own if _is_bound(c, variable)]
                self.unsure = tuple(c for c in step.constraints if c not in bounds)

    def choose(self, gene: Array, batch: Batch, columns: Mapping[Term, Array]) -> Array:
        sort = self._step.variable.sort
        if sort is Sort.BOOL:
            return np.where(gene > 0, 1.0, -1.0)
        if self._step.pins:
            pinned = self._pinned(gene, batch, columns)
            return np.rint(pinned) if sort is Sort.INT else pinned
        low, high = self._low, self._high
        if self._joint:
            cuts = [batch.value(edge) for edge in self._joint_edges]
            low, high, _ = self._hull(self._joint, cuts, columns, len(gene))
            if sort is Sort.REAL:
                room = high - low > 4 * INSET * np.minimum(np.abs(low), np.abs(high))
                low = np.where(room & (low > self._low), self._inside(low, 1), low)
                high = np.where(room & (high < self._high), self._inside(high, -1), high)
        if sort is Sort.REAL:
            return _place(gene, low, high)
        low, high = np.ceil(low), np.floor(high)
        return np.clip(np.rint(_place(gene, low - 0.5, high + 0.5)), low, high)

    def _pinned(self, gene: Array, batch: Batch, columns: Mapping[Term, Array]) -> Array:
        """The first solution that fits, or for a negative gene the last."""
        options = np.array(
            [np.broadcast_to(batch.value(pin), gene.shape) for pin in self._step.pins]
        )
        if len(options) == 1:
            return np.asarray(options[0])
        merit = self._allows(self._step.constraints, options, columns) * 2 + np.isfinite(options)
        chosen = np.where(gene > 0, merit.argmax(0), len(options) - 1 - merit[::-1].argmax(0))
        return np.asarray(options[chosen, np.arange(len(gene))])

    def _hull(
        self,
        constraints: Sequence[Term],
        cuts: Sequence[Array],
        columns: Mapping[Term, Array],
        count: int,
    ) -> tuple[Array, Array, bool]:
        """The ends of what the constraints allow, from a test between each two cuts.

        Where nothing is allowed the range is left as it was, and the third result is false.
        """
        ends = np.empty((len(cuts) + 2, count))
        ends[0], ends[-1] = self._low, self._high
        for row, cut in enumerate(cuts, 1):
            ends[row] = np.fmin(np.fmax(cut, self._low), self._high)
        if len(cuts) > 1:
            ends.sort(axis=0)
        left, right = ends[:-1], ends[1:]
        probes = np.where(np.isinf(right), left + np.abs(left) + 1, (left + right) / 2)
        probes = np.where(np.isinf(left), right - np.abs(right) - 1, probes)
        probes[np.isinf(left) & np.isinf(right) & (left < right)] = 0
        allowed = self._allows(constraints, probes, columns) & np.isfinite(probes)
        found = allowed.any(axis=0)
        low = np.where(found, np.where(allowed, left, np.inf).min(axis=0), self._low)
        high = np.where(found, np.where(allowed, right, -np.inf).max(axis=0), self._high)
        return low, high, bool(found.all())

    def _allows(
        self, constraints: Sequence[Term], values: Array, columns: Mapping[Term, Array]
    ) -> np.typing.NDArray[np.bool_]:
        batch = Batch({**columns, self._step.variable: values})
        allowed = np.ones(values.shape, dtype=bool)
        for constraint in constraints:
            allowed &= batch.margin(constraint) > 0
        return allowed

    @staticmethod
    def _inside(end: Array, direction: int) -> Array:
        return np.where(np.isinf(end), end, end + direction * (INSET * np.abs(end) + 1e-100))


def _is_bound(constraint: Term, variable: Term) -> bool:
    ordering = constraint.op in (Op.LT, Op.LE, Op.GE, Op.GT)
    return ordering and {side for side in constraint.args if side.free} == {variable}


def _edges_of(constraints: Sequence[Term], variable: Term) -> list[Term]:
    return list(dict.fromkeys(edge for c in constraints for edge in edges(c, variable) or ()))


def _place(gene: Array, low: Array, high: Array) -> Array:
    """A value that rises with the gene from `low` to `high`, either of which may be infinite."""
    stretch = np.sinh(gene)
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    value = np.sinh(stretch)
    if (has_low & has_high).any():
        offset = (high - low) / (1 + np.exp(np.abs(stretch)))
        value = np.where(has_low & has_high, np.where(gene < 0, low + offset, high - offset), value)
    for end, only, direction in ((low, has_low & ~has_high, 1), (high, has_high & ~has_low, -1)):
        if only.any():
            unit = np.where(np.abs(end) > 1e-50, np.abs(end), 1)
            # An unbounded variable at the limit of its gene would only overflow.
            reach = np.where(direction * gene < GENE_LIMIT, direction * stretch, 20)
            value = np.where(only, end + direction * unit * np.exp(reach), value)
    return value
