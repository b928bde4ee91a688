"""A theorem for each goal of each step, from its premises alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Final

from boundcheck.export.coq import facts
from boundcheck.export.coq.context import Context
from boundcheck.export.coq.facts import Fact, Hypothesis, Law, Lazy, ready
from boundcheck.export.coq.printing import Data, nodes
from boundcheck.export.coq.syntax import Untranslatable, lowered, pushed, slot
from boundcheck.export.coq.translation import Translation
from boundcheck.export.naming import Names
from boundcheck.goals.steps import StepId
from boundcheck.goals.verdicts import Proved, Verdict
from boundcheck.language.document import Use
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.domains import defined
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import TRUE, Op, Sort, Term, equal, make, substitute
from boundcheck.run.results import GoalResult, LemmaResult, StepResult

_MAX_NODES: Final = 20_000
_MAX_STATEMENT_SIZE: Final = 100_000


@dataclass(frozen=True, slots=True, eq=False)
class Theorem:
    """`law` says the same in slots, one for each of the variables. `proof` is Coq source."""

    name: str
    about: str
    variables: tuple[Term, ...]
    conditions: tuple[Term, ...]
    conclusion: Term
    law: Law
    proof: str


@dataclass(frozen=True, slots=True)
class ExportedStep:
    """A step has a theorem for each of its goals, or else none, and a `reason`."""

    result: StepResult
    is_scalar: bool
    theorems: tuple[Theorem, ...] = ()
    reason: str = ""


def _is_scalar(result: StepResult) -> bool:
    return all(goal.obligation.goal.is_about_numbers for goal in result.goals)


def _conditions(variables: Iterable[Term], goal: Goal) -> list[list[Term]]:
    """What is assumed, in batches. A premise holds only where it is defined."""
    batches = [[equal(make(Op.FLOOR, n), n) for n in variables if n.sort is Sort.INT]]
    seen = set(batches[0])
    for premise in goal.premises:
        needs = [need for part in conjuncts(premise) for need in conjuncts(defined(part))]
        batches.append([each for each in dict.fromkeys([*needs, premise]) if each not in seen])
        seen.update(batches[-1])
    return batches


class LemmaExport:
    """`used` has the steps of the lemmas that this one uses, and `module` is its name in Coq."""

    def __init__(
        self, result: LemmaResult, module: str, used: Mapping[StepId, ExportedStep]
    ) -> None:
        self._lemma, self._module, self._done = result.lemma, module, dict(used)
        self.variables = tuple(v for v in self._lemma.variables if v.sort in (Sort.REAL, Sort.INT))
        self.data = Data(self.variables)
        self._names, self._root = Names(), Context()
        self._hypotheses: dict[Term, Hypothesis] = {}
        self._contexts: dict[tuple[Context, tuple[Term, ...]], Context] = {}
        self._sources: dict[Term, list[tuple[StepId, ...]]] = {}

    def export(self, result: StepResult) -> ExportedStep:
        scalar = _is_scalar(result)
        try:
            facts.require(result.verdict is Verdict.PROVED, f"it is {result.verdict}")
            facts.require(scalar, "it has a sum, a quantifier, a function or an expectation")
            step = ExportedStep(
                result, scalar, tuple(self._theorem(result, g) for g in result.goals)
            )
        except Untranslatable as error:
            step = ExportedStep(result, scalar, reason=str(error))
        except (ArithmeticError, RecursionError):
            step = ExportedStep(result, scalar, reason="its proof is too large")
        self._done[result.step.id] = step
        for fact in result.step.gives:
            if all(self._done[need].result.verdict is Verdict.PROVED for need in fact.needs):
                formula = fact.settled(self._done[fact.needs[-1]].result.constants)
                self._sources.setdefault(formula, []).append(fact.needs)
        return step

    def _theorem(self, step: StepResult, result: GoalResult) -> Theorem:
        evidence, goal = result.evidence, result.obligation.goal
        if not isinstance(evidence, Proved) or evidence.certificate is None:
            raise Untranslatable("an example states no theorem")
        batches = _conditions(self.variables, goal)
        conditions = tuple(condition for batch in batches for condition in batch)
        whole = evidence.certificate.proof.claim
        # Domain conditions are defined in turn, and saying so again would square their length.
        is_plain = whole.args[0] is TRUE or result.obligation.defines is not None
        conclusion = goal.claim if is_plain else whole
        size = sum(formula.size for formula in (*conditions, conclusion))
        facts.require(size <= _MAX_STATEMENT_SIZE, "its statement is too large")
        context = self._root
        for batch in batches:
            context = self._extended(context, {pushed(c): self._assumed(c) for c in batch})
        context = self._with_facts(context, evidence.facts)
        proof = Translation().part_of(context, evidence.certificate.proof, pushed(conclusion))
        hypotheses = tuple(self._hypotheses[condition] for condition in conditions)
        facts.require(proof.proves(pushed(conclusion)) and proof.hypotheses <= set(hypotheses))
        facts.require(sum(1 for _ in nodes(proof)) <= _MAX_NODES, "its proof is too large")
        name = self._names.new(f"{step.kind}_{step.line}")
        slots = {variable: slot(index) for index, variable in enumerate(self.variables)}
        *given, shown = (substitute(formula, slots) for formula in (*conditions, conclusion))
        law = Law(f"{self._module}.{name}'law", tuple(given), shown)
        source = f"refine ({self.data.law(law)} _). abstract by_checking\n  "
        source += f"{self.data.proof(proof, hypotheses)}."
        about = result.obligation.about
        return Theorem(name, about, self.variables, conditions, conclusion, law, source)

    def _assumed(self, condition: Term) -> Lazy:
        hypothesis = self._hypotheses.setdefault(condition, Hypothesis())
        return ready(facts.assumed(hypothesis, pushed(condition)))

    def _extended(self, context: Context, given: Mapping[Term, Lazy]) -> Context:
        """The steps of a lemma share most of what they know."""
        key = context, tuple(given)
        if key not in self._contexts:
            self._contexts[key] = context.assuming(given)
        return self._contexts[key]

    def _with_facts(self, premises: Context, formulas: Sequence[Term]) -> Context:
        """An earlier step comes from its own theorem. Without one, it cannot be cited."""
        context, missing = premises, dict[Term, Lazy]()
        for formula in filter(is_scalar, formulas):
            sources = [[self._done[need] for need in needs] for needs in self._sources[formula]]
            try:
                goal = pushed(formula)
            except Untranslatable:
                continue
            goals = [*map(pushed, conjuncts(defined(formula))), goal]
            if steps := next((each for each in sources if all(s.theorems for s in each)), None):
                given = {
                    each: Lazy(partial(self._earlier, premises, each, steps)) for each in goals
                }
                context = self._extended(context, given)
            else:
                cause = next(step for step in sources[0] if not step.theorems)
                missing |= dict.fromkeys(goals, Lazy(partial(_lacking, cause.result)))
        return context.knowing({goal: missing[goal] for goal in missing if not context.plan(goal)})

    def _earlier(self, context: Context, goal: Term, steps: Sequence[ExportedStep]) -> Fact:
        """`steps` are a step of this lemma, or a `use` and a conclusion of the other lemma."""
        context = context.knowing(_instances(context, steps[0], self.variables))
        line = self._lemma.lines[steps[0].result.step.id.line]
        if isinstance(line, Use):
            args = [lowered(line.bindings[name]) for name in steps[1].theorems[0].variables]
            context = context.knowing(_instances(context, steps[1], args))
        return context.evident(goal)


def _instances(context: Context, step: ExportedStep, args: Sequence[Term]) -> dict[Term, Lazy]:
    values = {slot(index): arg for index, arg in enumerate(args)}
    return {
        substitute(pushed(theorem.law.conclusion), values): Lazy(
            partial(facts.use, theorem.law, args, lambda _, condition: context.evident(condition))
        )
        for theorem in step.theorems
    }


def _lacking(step: StepResult) -> Fact:
    raise Untranslatable(f"it rests on line {step.line} of {step.step.id.lemma}")
