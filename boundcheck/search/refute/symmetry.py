"""Variables that play alike. Many inequalities are tightest where those are all equal."""

from collections.abc import Sequence

from boundcheck.logic.terms import Sort, Term, substitute


def merge_alike(variables: Sequence[Term], premises: Sequence[Term]) -> dict[Term, Term]:
    """Map each variable to the first that has the same sort and the same bounds."""
    firsts: dict[tuple[Sort, frozenset[Term]], Term] = {}
    stand_ins: dict[Sort, Term] = {}
    merged = {}
    for variable in variables:
        renaming = {variable: stand_ins.setdefault(variable.sort, variable)}
        own = (premise for premise in premises if premise.free == {variable})
        bounds = frozenset(substitute(premise, renaming) for premise in own)
        merged[variable] = firsts.setdefault((variable.sort, bounds), variable)
    return merged
