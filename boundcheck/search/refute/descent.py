"""Sample points in floats, climb towards a target, and round what is found."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Final

import numpy as np

from boundcheck.logic.evaluation import Point
from boundcheck.logic.terms import FALSE, TRUE, Sort, Term
from boundcheck.search.refute.floats import Array, Batch
from boundcheck.search.refute.numerals import SIMPLE, awkwardness, numeral, roundings
from boundcheck.search.refute.plan import Plan
from boundcheck.search.refute.sampling import GENE_LIMIT, Sampler, random_genes

SAMPLES: Final = 600
CLIMBERS: Final = 32
OFFSPRING: Final = 16
VISIBLE_MARGIN: Final = 0.01
_UNUSABLE: Final = -2e3  # the score where the target has no value; points outside score less
_LOSSES: Final = (0.001, 0.01, 0.1)
_VARIANTS: Final = np.array([1, 0.9, 0.75, 0.6, 0.4, 0.2, 0])  # factors that tame later genes


class Descent:
    """Looks among the points that meet a plan's constraints for one where `target` holds."""

    def __init__(self, plan: Plan, target: Term, seed: int) -> None:
        self._sampler = Sampler(plan)
        self._target = target
        self._rng = np.random.default_rng(seed)
        self.misses = 0  # samples that met the constraints, and not the target
        self._closest: Array | None = None
        self._closest_score = _UNUSABLE

    def run(self, batches: int, generations: int) -> Iterator[Point | None]:
        """Candidates, which are not exact. None marks a place where the search can pause."""
        size = len(self._sampler.variables)
        genes, scores = np.empty((size, 0)), np.empty(0)
        for _ in range(batches):
            fresh = random_genes(self._rng, size, SAMPLES)
            genes, scores = np.hstack([genes, fresh]), np.append(scores, self._score(fresh)[0])
            self.misses += int(np.sum((scores[-SAMPLES:] > _UNUSABLE) & (scores[-SAMPLES:] <= 0)))
            if scores.max() > VISIBLE_MARGIN:
                break
            yield None
        # The best samples tend to crowd at one tight point, so half start from anywhere good.
        ranked = np.argsort(-scores, kind="stable")
        spread = np.geomspace(CLIMBERS // 2, len(ranked) // 2, CLIMBERS // 2).astype(int)
        if scores.max() > VISIBLE_MARGIN:
            yield from self._harvest(genes, scores)
        starts = ranked[np.concatenate([np.arange(CLIMBERS // 2), spread])]
        yield from self._climb(genes[:, starts], scores[starts], generations)

    def closest(self) -> Point | None:
        """The point that came nearest to the target."""
        return None if self._closest is None else self._point(self._closest)

    def nearly_closest(self) -> Iterator[Point]:
        """Ever simpler points, which give up ever more of the closest one's score."""
        if self._closest is not None:
            for loss in _LOSSES:
                yield self._rounded(self._closest, self._closest_score * (1 + loss) - loss)

    def _climb(self, genes: Array, scores: Array, generations: int) -> Iterator[Point | None]:
        rng, everyone = self._rng, np.arange(CLIMBERS)
        shape = (len(genes), CLIMBERS, OFFSPRING)
        strides, drift = np.full(CLIMBERS, 0.5), np.zeros_like(genes)
        patience, harvests = 4, 3
        for generation in range(generations):
            tried = np.minimum(strides[:, None] * np.exp(1.5 * rng.normal(size=shape[1:])), 4)
            moving = rng.random(shape) < rng.choice([1 / len(genes), 0.5, 1], size=shape[1:])
            moves = rng.normal(size=shape) * tried * moving
            moves[:, :, :3] = moves[:, :, :3] * 0.2 + drift[:, :, None] * [0.5, 1, 3]
            moves[:, :, -1] = (
                rng.normal(size=shape[:2]) * 4 * (rng.random(shape[:2]) < 1 / shape[0])
            )
            children = (genes[:, :, None] + moves).clip(-GENE_LIMIT, GENE_LIMIT)
            results = self._score(children.reshape(len(genes), -1))[0].reshape(shape[1:])
            best = results.argmax(axis=1)
            better = results[everyone, best] > scores
            drift = np.where(better, 0.7 * drift + moves[:, everyone, best], 0.5 * drift)
            strides = np.where(better, np.sqrt(strides * tried[everyone, best]), strides * 0.4)
            strides[strides < 1e-13] = 0.5
            genes = np.where(better, children[:, everyone, best], genes)
            scores = np.where(better, results[everyone, best], scores)
            if scores.max() > 0:
                patience -= 1  # a little more climbing may make the margin visible
                if scores.max() > VISIBLE_MARGIN or patience < 0 or generation == generations - 1:
                    yield from self._harvest(genes, scores)
                    # The search goes on, so those were artefacts of rounding.
                    genes[:, scores > 0] = random_genes(rng, len(genes), int(np.sum(scores > 0)))
                    scores[scores > 0] = -np.inf
                    patience, harvests = 4, harvests - 1
                    if not harvests:
                        break
            yield None
        if scores.max() > self._closest_score:
            self._closest, self._closest_score = genes[:, scores.argmax()], float(scores.max())

    def _score(
        self, genes: Array, fixed: Mapping[Term, Array] | None = None
    ) -> tuple[Array, dict[Term, Array]]:
        columns, shortfall = self._sampler.decode(genes, fixed)
        with np.errstate(all="ignore"):
            margin = np.fmax(Batch(columns, wary=True).margin(self._target), _UNUSABLE)
            return np.where(
                shortfall > 0, _UNUSABLE - 100 - np.log(shortfall + 1e-30), margin
            ), columns

    def _harvest(self, genes: Array, scores: Array) -> Iterator[Point]:
        """Of the points that reach the target clearly, the least extreme: rounded, then as is."""
        clear = scores >= min(scores.max() / 2, VISIBLE_MARGIN)
        wildness = np.minimum(np.abs(genes), 4).sum(axis=0) + np.abs(genes).sum(axis=0) / 10
        chosen = np.where(clear, wildness, np.inf).argmin()
        yield self._rounded(genes[:, chosen], min(scores[chosen] / 3, VISIBLE_MARGIN))
        yield self._point(genes[:, chosen])

    def _rounded(self, genes: Array, wanted: float) -> Point:
        """Fix each variable in turn at the simplest value that keeps the margin."""
        fixed: dict[Term, Array] = {}
        point = dict(self._point(genes))
        columns = self._sampler.decode(genes[:, None])[0]
        current = {variable: float(column[0]) for variable, column in columns.items()}
        for step in self._sampler.plan.steps:
            variable = step.variable
            if step.pins or variable.sort is Sort.BOOL:
                point[variable] = _term(variable, current[variable])
                continue
            options = _options(current[variable], variable.sort is Sort.INT)
            trials = np.tile(genes[:, None] * _VARIANTS, len(options))
            fixed[variable] = np.repeat([float(option) for option in options], len(_VARIANTS))
            scores, columns = self._score(trials, fixed)
            good = (scores >= wanted).reshape(len(options), -1)
            if good.any():
                row = int(good.any(axis=1).argmax())
                index = row * len(_VARIANTS) + np.flatnonzero(good[row])[-1]
                genes, point[variable] = trials[:, index], numeral(options[row])
                current = {v: float(c[index % len(c)]) for v, c in columns.items()}
            else:
                point[variable] = _term(variable, current[variable])
            fixed[variable] = np.array([current[variable]])
        return point

    def _point(self, genes: Array) -> Point:
        columns = self._sampler.decode(genes[:, None])[0]
        return {variable: _term(variable, float(column[0])) for variable, column in columns.items()}


def _options(value: float, whole: bool) -> list[Fraction]:
    simple = [option for option in SIMPLE if not whole or option.denominator == 1]
    nearby = roundings(Fraction(value), whole, 12) if abs(value) < 1e300 else ()
    return sorted(dict.fromkeys([*simple, *nearby]), key=awkwardness)


def _term(variable: Term, value: float) -> Term:
    if variable.sort is Sort.BOOL:
        return TRUE if value > 0 else FALSE
    return numeral(Fraction(repr(value)) if np.isfinite(value) else Fraction(0))
