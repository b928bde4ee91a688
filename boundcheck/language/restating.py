"""One lemma's formula in the notation of another that uses it. This is only ever for show."""

from collections.abc import Mapping, Sequence
from functools import cache

from boundcheck.language.document import Definition, Lemma, Link, Use
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.terms import (
    BINDERS,
    SCALARS,
    Op,
    Sort,
    Term,
    make,
    substitute,
    subterms,
    with_args,
)


def arguments_of(definition: Definition, args: Sequence[Term]) -> Mapping[Term, Term]:
    """The value of each parameter in a call as it is written."""
    plain = (*SCALARS, Sort.DISTRIBUTION)
    return {
        parameter: arg if parameter.sort in plain else make(Op.LAMBDA, OUTCOME, arg)
        for parameter, arg in zip(definition.parameters, args, strict=True)
    }


def restated(link: Link, used: Lemma, use: Use) -> Term:
    """The used lemma's `let`s mean nothing outside it, so they are written out."""
    lets = {let.name: let for let in used.lets}
    parts = subterms(link.written, *(let.written for let in used.lets))
    bound = [part.args[0] for part in parts if part.op in BINDERS]
    if any(name.name in lets for let in used.lets for name in (*let.parameters, *bound)):
        return use.here(link.formula)  # as written, that name could mean either

    @cache
    def unfolded(term: Term) -> Term:
        args = [unfolded(arg) for arg in term.args]
        if (let := lets.get(term.name)) is None:
            return with_args(term, args)
        return substitute(unfolded(let.written), arguments_of(let, args))

    try:
        return (use.written or use).here(unfolded(link.written))
    except ValueError:  # a written term need not have the sort of its meaning
        return use.here(link.formula)
