"""The derivation of a whole step, which may have several goals."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, Final, get_args

from boundcheck.goals.verdicts import Certificate, Proved
from boundcheck.kernel import proofs
from boundcheck.language.document import Kind
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import TRUE, Term
from boundcheck.report.derivation import phrases
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.reading import Reader
from boundcheck.report.derivation.reasons import Reason, Way
from boundcheck.report.derivation.writing import MOST_LINES, Derivation, write
from boundcheck.report.model import Line, Text, counted, series
from boundcheck.run.digests import digest
from boundcheck.run.results import StepResult

_MOST_NODES: Final = 1500  # of a certificate that is worth reading through
_USE_LEAD: Final = "Its hypotheses follow"
_LONGEST: Final = 3 * MOST_LINES
_MOST_FACTS: Final = 5  # beyond which it is worth finding out which of them a hypothesis needs
_BRANCHING: Final = frozenset({*get_args(proofs.Proof), proofs.Part})

_parts = lru_cache(maxsize=1 << 12)(conjuncts)


@dataclass(frozen=True, slots=True)
class Request:
    """All that a derivation depends on. `citations` says how to cite the lines above the step."""

    is_use: bool
    certificates: Sequence[Certificate]
    notation: Notation
    citations: Mapping[Term, Text]
    key: str


def request(step: StepResult, notation: Notation, citations: Mapping[Term, Text]) -> Request:
    """For a proved `have`, `show` or `use`."""
    goals = [goal for goal in step.goals if goal.obligation.defines is None]
    certificates = [
        goal.evidence.certificate
        for goal in goals
        if isinstance(goal.evidence, Proved) and goal.evidence.certificate is not None
    ]
    # A line that is not proved must not be cited, and nor may an event for what is sure.
    for premises, facts in {(goal.obligation.goal.premises, goal.facts) for goal in goals}:
        given = {part for fact in (*premises, *facts) for part in _parts(fact)}
        citations = {fact: text for fact, text in citations.items() if fact in given}
    stated = [term for each in certificates for term in (*each.goal.premises, each.goal.claim)]
    mentioned = {part for term in stated for part in (term, *_parts(term))}
    citations = {fact: text for fact, text in citations.items() if fact in mentioned}
    # Any accepted proof from these premises will do, so the key need not wait to decode this one.
    shape = repr([step.kind, *(each.needs_solver for each in certificates), *citations.values()])
    key = digest(["derivation", notation.key, shape, *stated, *citations])
    return Request(step.kind == Kind.USE, certificates, notation, citations, key)


def derive(request: Request) -> Derivation:
    certificates, notation = request.certificates, request.notation
    if request.is_use and all(each.goal.claim is TRUE for each in certificates):
        return Derivation((Line(("It has no hypothesis to meet.",)),), readable=True)
    taken = frozenset(name for each in certificates for name in each.goal.variables)
    reader = Reader(notation, request.citations, taken | notation.abbreviations)
    if len(_nodes(*certificates)) <= _MOST_NODES:
        with suppress(RecursionError):
            if request.is_use:
                grounds = [_hypothesis(reader, each) for each in certificates]
                whole = Reason(Way.APPLIED, TRUE, Scope(), (), [*chain(*grounds)])
                found = write(whole, reader.spell, _USE_LEAD)
            else:
                found = write(reader.read(certificates[0]), reader.spell)
            if len(found.lines) <= _LONGEST:
                return found
    return outline(request)


def _hypothesis(reader: Reader, certificate: Certificate) -> list[Reason]:
    """One that takes no idea to show gets no argument, but only the lines that it follows from."""
    wanted, premises = _parts(certificate.goal.claim), certificate.goal.premises
    if len(restated := reader.cited(wanted)) == len(wanted):
        return restated
    facts = reader.cited(part for premise in premises for part in _parts(premise))
    if len(facts) <= _MOST_FACTS and not any(map(_is_idea, _nodes(certificate))):
        return facts
    return [reader.read(certificate)]


def _is_idea(node: proofs.Proof) -> bool:
    if isinstance(node, proofs.Rule):
        return not phrases.is_routine(node.name)
    return isinstance(node, proofs.Solver | proofs.Subdivision)


def _nodes(*certificates: Certificate) -> list[proofs.Proof]:
    seen: dict[proofs.Proof | proofs.Part, None] = {}
    waiting: list[Any] = [each.proof for each in certificates]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple):
            waiting += item
        elif type(item) in _BRANCHING and item not in seen:
            seen[item] = None
            waiting += [getattr(item, name) for name in item.__match_args__]
    return [item for item in seen if not isinstance(item, proofs.Part)]


def outline(request: Request) -> Derivation:
    """What a certificate is made of, when it is too long to retell."""
    nodes, citations = _nodes(*request.certificates), request.citations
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
    return Derivation((Line(text),), readable=False)
