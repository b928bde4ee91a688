"""The limits on input. Each is far above what a paper needs, and is refused quickly."""

from typing import Final

from boundcheck.language.diagnostics import InputError, Span, error
from boundcheck.logic.terms import Term

FILE_BYTES: Final = 8_000_000
IMPORT_DEPTH: Final = 50
LITERAL_DIGITS: Final = 4000  # of a number's digits, and of the size of its exponent
NESTING: Final = 100  # of brackets, signs and powers as typed
TERM_DEPTH: Final = 150  # after substitution, so that code elsewhere may recurse on terms
TERM_SIZE: Final = 300_000
EXPANSION: Final = 2_000_000  # nodes that all the applications of definitions may copy


def too_deep(span: Span) -> InputError:
    return error(
        span,
        f"this is nested too deeply (the limits are {NESTING} brackets, and {TERM_DEPTH} "
        "operations once definitions are substituted)",
        "name an inner part with a variable of its own",
    )


def too_large(span: Span) -> InputError:
    return error(
        span,
        f"this is too large (the limits are {TERM_SIZE:,} symbols in a line or a formula once "
        f"definitions are substituted, and {EXPANSION:,} copied from definitions in all)",
        "name a repeated part with a variable of its own",
    )


def within_limits(term: Term, span: Span) -> Term:
    if term.depth > TERM_DEPTH:
        raise too_deep(span)
    if term.size > TERM_SIZE:
        raise too_large(span)
    return term
