"""The derivation of a whole step, which may have several goals."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any, Final

from boundcheck.goals.verdicts import Certificate, Proved
from boundcheck.kernel import proofs
from boundcheck.language.document import Kind
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import TRUE, Term
from boundcheck.report.derivation.context import EMPTY
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.reading import Reader
from boundcheck.report.derivation.reasons import Reason, Way
from boundcheck.report.derivation.writing import MOST_LINES, Derivation, write
from boundcheck.report.memory import Memory, restored, stored
from boundcheck.report.model import Line, Text, counted, series
from boundcheck.run.results import StepResult

_MOST_NODES: Final = 1500  # of a certificate that is worth reading through
_USE_LEAD: Final = "Its hypotheses follow"
_LONGEST: Final = 3 * MOST_LINES


def derive(
    step: StepResult, notation: Notation, citations: Mapping[Term, Text], memory: Memory
) -> Derivation:
    """For a proved `have`, `show` or `use`. `citations` says how to cite the lines above it."""
    goals = [goal for goal in step.goals if goal.obligation.defines is None]
    certificates = [
        goal.evidence.certificate
        for goal in goals
        if isinstance(goal.evidence, Proved) and goal.evidence.certificate is not None
    ]
    # A line that is not proved must not be cited, and nor may an event for what is sure.
    given = [
        {part for fact in (*goal.obligation.goal.premises, *goal.facts) for part in conjuncts(fact)}
        for goal in goals
    ]
    citations = {fact: text for fact, text in citations.items() if all(fact in g for g in given)}
    nodes = [node for each in certificates for node in _nodes(each.proof)]
    outline = [(type(node).__name__, node.claim) for node in nodes]
    premises = [each.goal for each in certificates]
    question = "derivation", step.kind, outline, premises, repr([*citations.values()]), notation.key
    if (found := memory.recall(question, _restored)) is None:
        found = _derive(step.kind == Kind.USE, certificates, nodes, notation, citations)
        memory.keep(question, [stored(tuple(found.lines)), found.readable])
    return found


def _restored(data: Any) -> Derivation:
    return Derivation(restored(data[0], tuple[Line, ...]), bool(data[1]))


def _derive(
    is_use: bool,
    certificates: list[Certificate],
    nodes: list[proofs.Proof],
    notation: Notation,
    citations: Mapping[Term, Text],
) -> Derivation:
    taken = frozenset(name for each in certificates for name in each.goal.variables)
    reader = Reader(notation, citations, taken | notation.abbreviations)
    if len(nodes) <= _MOST_NODES:
        with suppress(RecursionError):
            if is_use:
                found = write(_hypotheses(reader, certificates), reader.spell, _USE_LEAD)
            else:
                found = write(reader.read(certificates[0]), reader.spell)
            if len(found.lines) <= _LONGEST:
                return found
    return _outline(nodes, citations)


def _hypotheses(reader: Reader, certificates: list[Certificate]) -> Reason:
    return Reason(Way.APPLIED, TRUE, EMPTY, (), [reader.read(each) for each in certificates])


def _nodes(proof: proofs.Proof) -> Iterator[proofs.Proof]:
    seen: set[object] = set()
    waiting: list[object] = [proof]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple):
            waiting += item
        elif isinstance(item, proofs.Proof | proofs.Part) and item not in seen:
            seen.add(item)
            waiting += [getattr(item, field.name) for field in fields(item)]
            if not isinstance(item, proofs.Part):
                yield item


def _outline(nodes: list[proofs.Proof], citations: Mapping[Term, Text]) -> Derivation:
    """What a certificate is made of, when it is too long to retell."""
    text: Text = (f"The certificate has {counted(len(nodes), 'inference')}, too many to retell.",)
    facts = [citations.get(node.claim) for node in nodes if isinstance(node, proofs.Evident)]
    if cited := list(dict.fromkeys(filter(None, facts))):
        text += " Among other facts it cites ", *series(cited), "."
    tools = {node.name.replace("_", " ") for node in nodes if isinstance(node, proofs.Rule)}
    kinds = {proofs.Solver: "the z3 solver", proofs.Subdivision: "interval arithmetic"}
    if tools - {"either"}:
        text += (f" Its rules are: {', '.join(sorted(tools - {'either'}))}.",)
    if machines := [
        (name,) for kind, name in kinds.items() if any(isinstance(n, kind) for n in nodes)
    ]:
        text += " It rests on ", *series(machines), "."
    return Derivation([Line(text)], readable=False)
