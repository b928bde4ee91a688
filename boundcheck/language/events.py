"""The meaning of events, probabilities, indicators and expectations.

An event is a formula about the outcome, and a random variable is a term in it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Final

from boundcheck.language.connectives import equivalent, exclusive
from boundcheck.language.diagnostics import InputError, error
from boundcheck.language.elaboration import Namespace
from boundcheck.language.meanings import Meaning, Variable, combined
from boundcheck.language.syntax import Call, Chain, Name, Node, Operation
from boundcheck.logic.binders import OUTCOME, PROBABILITY, indicator, is_outcome
from boundcheck.logic.terms import CONNECTIVES, QUANTIFIERS, Op, Sort, Term, make, subterms


def surely(event: Term) -> Term:
    return make(Op.FORALL, OUTCOME, event)


def same_event(one: Term, other: Term) -> Term:
    return surely(equivalent(one, other))


_OF_EVENTS: Final[Mapping[str, tuple[int, Callable[..., Term]]]] = {
    "∩": (2, lambda a, b: make(Op.AND, a, b)),
    "∪": (2, lambda a, b: make(Op.OR, a, b)),
    "∖": (2, lambda a, b: make(Op.AND, a, make(Op.NOT, b))),
    "xor": (2, exclusive),
    "⊆": (2, lambda a, b: surely(make(Op.IMPLIES, a, b))),
    "surely": (1, surely),
    **dict.fromkeys(["indicator", "I", "𝟙"], (1, indicator)),
}


def event_call(call: Call, namespace: Namespace) -> Meaning | None:
    """The meaning of a call, if it is one of those about events."""
    name = call.function.name
    if name in _OF_EVENTS:
        count, build = _OF_EVENTS[name]
        if len(call.args) != count:
            raise error(namespace.span(call), f"`{name}` takes one event")
        events = [*map(namespace.formula, call.args)]
        if name not in ("surely", "xor"):  # these two also take statements
            refuse_statements(call, events, namespace)
        elif name == "surely":
            refuse_inner_relations(call, [events[0].term], namespace)
        return combined(build, *events)
    word, _, subscript = name.partition("_")
    if word not in ("Pr", "ℙ", "E", "𝔼") or len(call.args) != 1:
        return None
    subject, condition = call.args[0], None
    if isinstance(subject, Call) and subject.function.name == "given" and subject.args[1:]:
        condition = namespace.formula(subject.args[1])
        subject = subject.args[0]
    is_event = word in ("Pr", "ℙ")
    value = namespace.formula(subject) if is_event else namespace.term(subject)
    if not any(OUTCOME in each.term.free for each in (value, condition) if each):
        hint = "declare events with `event A`, and random variables with `random X`"
        raise error(namespace.span(call), "nothing here is random", hint)
    refuse_statements(call, [value, condition] if condition else [value], namespace)
    under = distribution(Name(call.function.start, call.function.end, subscript), namespace)

    def mean(term: Term) -> Term:
        return make(Op.EXPECT, OUTCOME, under, term)

    def conditional(term: Term, given: Term) -> Term:
        both = indicator(make(Op.AND, given, term)) if is_event else make(Op.IF, given, term, 0)
        return mean(both) / mean(indicator(given))

    if condition is not None:
        return combined(conditional, value, condition)
    return combined(lambda term: mean(indicator(term) if is_event else term), value)


def _statements(*terms: Term) -> list[Term]:
    """The parts that speak of every outcome."""
    return [part for part in subterms(*terms) if part.op is Op.FORALL and is_outcome(part.args[0])]


def _no_event(node: Node, namespace: Namespace) -> InputError:
    message = "`=`, `⊆` and `surely` speak of every outcome, and make no event"
    hint = "A and B agree on `not (A ⊕ B)`, and A implies B on `Aᶜ ∪ B`"
    return error(namespace.span(node), message, hint)


def refuse_statements(node: Node, events: Iterable[Meaning], namespace: Namespace) -> None:
    """`A = B` is about every outcome, where an event that they agree is likely to be meant."""
    if _statements(*(event.term for event in events)):
        raise _no_event(node, namespace)


def refuse_inner_relations(node: Node, terms: Sequence[Term], namespace: Namespace) -> None:
    """In what is said of one outcome, `A = B` and `A ⊆ B` would seem to be about that one."""
    for statement in _statements(*terms) if any(OUTCOME in term.free for term in terms) else ():
        body = statement.args[1]
        sides = body.args[0].args if body.op is Op.OR and body.args[0].op is Op.AND else ()
        if body.op is Op.IMPLIES or (len(sides) == 2 and body is equivalent(*sides)):
            raise _no_event(node, namespace)


def refuse_loose_negation(operand: Node, meaning: Meaning, namespace: Namespace) -> None:
    """`not A ∩ B` and `not A = B` may take the complement of A, or negate the whole."""
    match operand.links[0] if isinstance(operand, Chain) else operand:
        case Call(function=Name(name="∩" | "∪" | "∖" | "⊆"), args=(left, _)):
            pass
        case Operation(op=Op.EQ, args=(left, _)) if _statements(meaning.term):
            pass
        case _:
            return
    if left.start == operand.start:  # no brackets enclose the whole
        message = "it is ambiguous how much of this is negated"
        raise error(namespace.span(operand), message, "write `Aᶜ`, or put brackets after `not`")


def distribution(node: Node, namespace: Namespace) -> Term:
    """The distribution of this name. No name means the unnamed one."""
    if isinstance(node, Name):
        binding = namespace.names.get(node.name)
        if isinstance(binding, Variable) and binding.term.sort is Sort.DISTRIBUTION:
            return binding.term
        if node.name in ("", PROBABILITY.name):
            return PROBABILITY
    hint = "declare one with `distribution D`, and write `Pr_D(A)` or `E_D[X]`"
    raise error(namespace.span(node), "expected a distribution here", hint)


def at_every_outcome(node: Node, formula: Meaning, namespace: Namespace) -> Meaning:
    """A statement about random things claims that it holds at every outcome."""
    if OUTCOME not in formula.term.free:
        return formula
    if namespace.has_probability:
        message = "it is ambiguous whether the probability is over the outcomes of this formula"
        hint = "write `Pr(F) >= 1 - δ` if it is, and `surely(F)` if it is over a sample"
        raise error(namespace.span(node), message, hint)
    for part in _clauses(formula.term):
        is_pointwise = OUTCOME in part.free
        if part.op is Op.EXISTS if is_pointwise else OUTCOME in set(subterms(part)):
            message = "it is ambiguous which part of this holds at every outcome"
            raise error(namespace.span(node), message, "put `surely(...)` round that part")
    refuse_inner_relations(node, [formula.term], namespace)
    return combined(surely, formula)


def _clauses(formula: Term) -> Iterator[Term]:
    yield formula
    if OUTCOME in formula.free and formula.op in CONNECTIVES | QUANTIFIERS:
        for part in formula.args[formula.op in QUANTIFIERS :]:
            yield from _clauses(part)
