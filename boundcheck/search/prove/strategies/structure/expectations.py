"""Probabilities and expectations as combinations of their parts on the cells of a Venn diagram."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Final

from boundcheck.kernel.proofs import Cases, Evident, Proof, Without
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.polynomials import ZERO as NOTHING
from boundcheck.logic.terms import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    ONE,
    TRUE,
    ZERO,
    Op,
    Sort,
    Term,
    join,
    make,
    number,
)
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.strategies.structure.closed_forms import by_varying_part
from boundcheck.search.prove.strategies.structure.finiteness import establish_all, pointwise_facts
from boundcheck.search.prove.strategies.structure.notebook import (
    SUMS_IN_FACTS,
    Notebook,
    Work,
    by_rule,
    for_arbitrary,
    termwise_context,
)
from boundcheck.search.prove.writing import term_of

_MOST_EVENTS: Final = 6
_STEPS_A_CELL: Final = 20
_MINUS_ONE: Final = number(-1)


def _events(term: Term) -> Iterator[Term]:
    """The basic conditions on the outcome that the term's value turns on."""
    if OUTCOME not in term.free or term.op in BINDERS:
        return
    if term.sort is Sort.BOOL and term.op not in CONNECTIVES:
        yield min(term, negate(term), key=lambda event: (event.op is Op.NOT, event.op))
    else:
        for arg in term.args:
            yield from _events(arg)


def add_cells(book: Notebook, *, widely: bool) -> Work[None]:
    """For the expectations of what the claim mentions, or `widely`, for all."""
    if OUTCOME in book.scope.variables | book.task.claim.free:
        return
    parts = book.parts(widely=SUMS_IN_FACTS not in book.context.spent)
    means = [part for part in parts if part.op is Op.EXPECT and part not in book.pieces]
    means = [mean for mean in means if widely or mean.free <= book.task.claim.free]
    for distribution in dict.fromkeys(mean.args[1] for mean in means):
        events: dict[Term, None] = {}
        chosen = []
        for mean in (each for each in means if each.args[1] is distribution):
            wider = events | dict.fromkeys(_events(mean.args[2]))
            if len(wider) <= _MOST_EVENTS and mean.args[0] is OUTCOME:
                events = wider
                chosen.append(mean)
        for fact in pointwise_facts(book) if widely else ():
            wider = events | dict.fromkeys(e for e in _events(fact) if e.op is Op.APPLY)
            events = wider if len(wider) <= _MOST_EVENTS else events
        if book.is_new("cells", frozenset(chosen), frozenset(events)):
            yield from _Diagram(book, distribution, list(events)).describe(chosen)


def add_parts(book: Notebook, mean: Term) -> Work[None]:
    """The mean as a combination of those of its random parts."""
    yield from _Diagram(book, mean.args[1], []).expand(mean)


class _Diagram:
    def __init__(self, book: Notebook, distribution: Term, events: Sequence[Term]) -> None:
        self._book, self._distribution, self._events = book, distribution, events
        self._outer, scope = book.context, book.scope
        self._bare = Context(lambda: scope.without(scope.facts))
        sides = product(*((event, negate(event)) for event in events))
        self._cells = {join(Op.AND, cell): book.scope.assume(*cell) for cell in sides}
        self._pieces: dict[Term, tuple[Term, Term]] = {}  # each one's cell, and what it averages

    def _piece(self, cell: Term, value: Term) -> Term:
        body = value if cell is TRUE else make(Op.IF, cell, value, 0)
        piece = make(Op.EXPECT, OUTCOME, self._distribution, body)
        self._pieces[piece] = cell, value
        return piece

    def describe(self, means: Sequence[Term]) -> Work[None]:
        book, facts = self._book, pointwise_facts(self._book)
        if self._events:
            masses = [each for cell in self._cells for each in (ONE, self._piece(cell, ONE))]
            yield from self._by_cells("means_equal", ONE, *masses)
        for mean in means:
            yield from self.expand(mean)
        for fact in facts:
            if fact.op in (Op.LE, Op.GE, Op.LT, Op.GT, Op.EQ):
                yield from self._average(fact)
        book.pieces.update(piece for piece in self._pieces if piece not in means)
        for piece, (cell, value) in list(self._pieces.items()):
            scope = self._cells[cell]
            if value is ONE or scope.evident(value >= 0):
                yield from self._within(cell, _MINUS_ONE, piece)
            elif not (yield from self._within(cell, _MINUS_ONE, piece)):
                yield from self._within(cell, ONE, piece)
            if any(scope.evident(negate(fact)) for fact in facts) or self._may_be_empty(cell):
                yield from self._within(cell, ONE, piece)

    def _may_be_empty(self, cell: Term) -> bool:
        """Comparisons, unlike declared events, can exclude one another."""
        return len(self._cells) <= 8 and any(event.op is not Op.APPLY for event in self._events)

    def expand(self, mean: Term) -> Work[None]:
        pairs = [ONE, mean]
        constant = NOTHING
        for cell, scope in self._cells.items():
            for value, weight in by_varying_part(scope.normal(mean.args[2]), OUTCOME).items():
                if cell is TRUE and value is ONE:
                    constant = weight
                else:
                    pairs += [term_of(-weight), self._piece(cell, value)]
        if pairs[3:] != [mean]:
            yield from self._by_cells("means_equal", term_of(constant), *pairs)

    def _average(self, fact: Term) -> Work[None]:
        """A comparison that holds at every outcome holds on average over each cell."""
        for cell, scope in self._cells.items():
            weights = by_varying_part(scope.difference(fact), OUTCOME)
            known = {value for _, value in self._pieces.values()} | {ONE}
            if len(weights) > 1 and len(weights.keys() - known) < len(weights) - (ONE in weights):
                constant = term_of(weights.pop(ONE, NOTHING)) if cell is TRUE else ZERO
                pairs = [t for v, w in weights.items() for t in (term_of(-w), self._piece(cell, v))]
                yield from self._within(cell, *pairs, constant=constant)
                if fact.op is Op.EQ:
                    opposite = [-t if k % 2 == 0 else t for k, t in enumerate(pairs)]
                    yield from self._within(cell, *opposite, constant=-constant)

    def _within(self, cell: Term, *pairs: Term, constant: Term = ZERO) -> Work[bool]:
        cases = [] if cell is TRUE else [cell]
        return (yield from self._pointwise("means_at_most", (constant, *pairs), cases))

    def _by_cells(self, rule: str, *args: Term) -> Work[bool]:
        used = {event for arg in args if arg.op is Op.EXPECT for event in _events(arg.args[2])}
        return (yield from self._pointwise(rule, args, [e for e in self._events if e in used]))

    def _pointwise(self, rule: str, args: Sequence[Term], cases: Sequence[Term]) -> Work[bool]:
        """The rule's condition is proved by cases, from the facts that there were at the start."""
        book = self._book
        if not book.is_new(rule, *args):
            return False
        *are_finite, condition = RULES[rule](OUTCOME, *args).conditions
        if not (yield from establish_all(book, are_finite)):
            return False
        # Identities and signs of plain probabilities need no facts, and are quicker without.
        is_plain = all(name.sort in (Sort.PREDICATE, Sort.DISTRIBUTION) for name in condition.free)
        is_universal = rule == "means_equal" or (len(args) == 3 and args[1] is _MINUS_ONE)
        context = self._bare if is_plain and is_universal else self._outer
        proof = for_arbitrary(termwise_context(context), condition, lambda t: _split(t, cases))
        later = tuple(fact for fact in book.scope.facts if fact not in context.scope.facts)
        given: tuple[Proof, ...] = (*map(Evident, are_finite), Without(condition, later, proof))
        plan = by_rule(rule, OUTCOME, *args, given=given)
        return (yield from book.establish(plan, _STEPS_A_CELL * (1 + len(cases))))


def _split(task: Task, conditions: Sequence[Term]) -> Proof:
    if not conditions or task.context.scope.evident(task.claim):
        return task
    condition = conditions[0]
    compares = all(part.op in COMPARISONS for part in conjuncts(condition))
    if compares and task.context.assume(condition).scope.evident(negate(task.claim)):
        # An empty cell. Rounding lets samples into it, and they would discourage the search.
        return task.context.have(
            [negate(condition)], task.claim, lambda rest: _split(rest, conditions[1:])
        )
    either = task.context.rule("either", condition)
    branches = [task.context.assume(case).task(task.claim) for case in disjuncts(either.claim)]
    return Cases(task.claim, either, tuple(_split(branch, conditions[1:]) for branch in branches))
