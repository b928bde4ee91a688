"""The derivation of a whole step, which may have several goals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Final

from boundcheck.goals.verdicts import Certificate, Proved
from boundcheck.kernel import proofs
from boundcheck.language.document import Kind
from boundcheck.logic.terms import TRUE, Term
from boundcheck.report.derivation.context import EMPTY
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.reading import Reader
from boundcheck.report.derivation.reasons import Reason, Way, all_reasons
from boundcheck.report.derivation.writing import MOST_LINES, write
from boundcheck.report.model import Line, Text, counted, series
from boundcheck.run.results import StepResult

_MOST_NODES: Final = 1500  # of a certificate that is worth reading through
_LONGEST: Final = 3 * MOST_LINES


@dataclass(frozen=True, slots=True)
class Derivation:
    """One that is `readable` names every idea, and leaves nothing to a solver or a subdivision."""

    lines: list[Line]
    readable: bool

    @property
    def is_short(self) -> bool:
        return self.readable and len(self.lines) <= MOST_LINES


def derive(step: StepResult, notation: Notation, citations: Mapping[Term, Text]) -> Derivation:
    """For a proved `have`, `show` or `use`. `citations` says how to cite its premises."""
    certificates = [
        goal.evidence.certificate
        for goal in step.goals
        if isinstance(goal.evidence, Proved) and goal.evidence.certificate is not None
        if goal.obligation.defines is None
    ]
    nodes = [node for each in certificates for node in _nodes(each.proof)]
    if len(nodes) > _MOST_NODES:
        return _outline(nodes, citations)
    taken = frozenset(name for each in certificates for name in each.goal.variables)
    reader = Reader(notation, citations, taken | notation.abbreviations)
    try:
        if step.kind == Kind.USE:
            root = _hypotheses(reader, certificates)
        else:
            root = reader.read(certificates[0])
        lines = write(root, reader.spell, "Its hypotheses follow" if step.kind == Kind.USE else "")
    except RecursionError:
        return _outline(nodes, citations)
    if len(lines) > _LONGEST:
        return _outline(nodes, citations)
    return Derivation(lines, all(reason.way is not Way.MACHINE for reason in all_reasons(root)))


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
