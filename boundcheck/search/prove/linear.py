"""Exact nonnegative combinations of polynomials, found by linear programming in floats."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Final

import highspy
import numpy as np
from flint import fmpq, fmpq_mat

from boundcheck.logic.polynomials import Monomial, Poly
from boundcheck.search.prove.floats import to_float

_REFINEMENTS: Final = 3
_MAGNIFICATION: Final = 1e4
_LARGE: Final = 120  # columns, above which presolving pays


@cache
def _solver() -> Any:
    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {
        "output_flag": False,
        "threads": 1,
        "small_matrix_value": 1e-12,
        "large_matrix_value": 1e30,
    }
    for name, value in {**options, "primal_feasibility_tolerance": 1e-9}.items():
        solver.setOptionValue(name, value)
    solver.setOptionValue("simplex_iteration_limit", 5000)
    return solver


def cancel(
    polys: Sequence[Poly], counted: Sequence[bool], costs: Sequence[float]
) -> dict[int, fmpq] | None:
    """Weights above 0 for some polynomials, one of them `counted`, under which they sum to 0."""
    live = _usable(polys)
    if not any(counted[index] for index in live):
        return None
    rows: dict[Monomial, int] = {}
    starts: list[int] = []
    indices: list[int] = []
    entries: list[float] = []
    for index in live:
        starts.append(len(entries))
        for part, c in polys[index].terms.items():
            indices.append(rows.setdefault(part, len(rows)))
            entries.append(to_float(c))
    row_of, values = np.array(indices, dtype=np.int32), np.array(entries)
    column_of = np.repeat(np.arange(len(live)), np.diff([*starts, len(entries)]))
    if not np.isfinite(values).all() or not values.all():
        return None
    values = _equilibrated(values, row_of, column_of)
    # A last row makes the counted weights add up to 1.
    marked = np.flatnonzero([counted[index] for index in live])
    column_of = np.concatenate([column_of, marked])
    order = np.argsort(column_of, kind="stable")
    row_of = np.concatenate([row_of, np.full(len(marked), len(rows))])[order].astype(np.int32)
    values = np.concatenate([values, np.ones(len(marked))])[order]
    begins = np.searchsorted(column_of[order], np.arange(len(live))).astype(np.int32)
    target = np.zeros(len(rows) + 1)
    target[-1] = 1
    solver, width = _solver(), len(live)
    solver.setOptionValue("presolve", "on" if width > _LARGE else "off")
    by_column, minimise = 1, 1
    solver.passModel(
        *(width, len(target), len(values), by_column, minimise, 0.0),
        *(np.array([costs[index] for index in live], dtype=float), np.zeros(width)),
        *(np.full(width, np.inf), target, target, begins, row_of, values),
        np.zeros(width, dtype=np.int32),
    )
    for _ in range(_REFINEMENTS):
        solver.run()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        weights = np.array(solver.getSolution().col_value)
        basic = [
            status == highspy.HighsBasisStatus.kBasic for status in solver.getBasis().col_status
        ]
        support = sorted(np.flatnonzero(np.array(basic) | (weights > 0)), key=lambda k: -weights[k])
        if exact := _exact_weights([live[k] for k in support], polys, counted):
            return exact
        # The tolerance hid a small error. Magnify the target, so that it cannot.
        target[-1] *= _MAGNIFICATION
        solver.changeRowBounds(len(rows), target[-1], target[-1])
    return None


def _usable(polys: Sequence[Poly]) -> list[int]:
    """The polynomials left after dropping those with a term that nothing could cancel."""
    signed = [[(part, c > 0) for part, c in poly.terms.items()] for poly in polys]
    live = list(range(len(polys)))
    while True:
        offered = {(part, not up) for index in live for part, up in signed[index]}
        kept = [index for index in live if offered.issuperset(signed[index])]
        if len(kept) == len(live):
            return live
        live = kept


def _equilibrated(values: Any, row_of: Any, column_of: Any) -> Any:
    """Scale rows and columns so that the entries' sizes lie about 1."""
    sizes = np.log(abs(values))
    if len(sizes) and abs(sizes).max() > 5:
        for lines in (row_of, column_of) * 6:
            sizes -= (np.bincount(lines, sizes) / np.maximum(np.bincount(lines), 1))[lines]
    return np.sign(values) * np.exp(sizes)


def _exact_weights(
    support: list[int], polys: Sequence[Poly], counted: Sequence[bool]
) -> dict[int, fmpq] | None:
    parts = list(dict.fromkeys(part for index in support for part in polys[index].terms))
    rows = [[*(polys[index].terms.get(part, 0) for index in support), 0] for part in parts]
    rows.append([*(int(counted[index]) for index in support), 1])
    echelon, rank = fmpq_mat(rows).rref()
    weights = {}
    for row in echelon.tolist()[:rank]:
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == len(support) or row[-1] < 0:
            return None
        if row[-1]:
            weights[support[pivot]] = row[-1]
    return weights
