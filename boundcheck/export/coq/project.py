"""The files of a Coq export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from importlib.resources import files
from os.path import realpath
from typing import Final

from boundcheck.export.coq.facts import Law
from boundcheck.export.coq.laws import schemas
from boundcheck.export.coq.printing import RESERVED, Data, comment, nodes, notation
from boundcheck.export.coq.theorems import ExportedStep, LemmaExport, Theorem
from boundcheck.export.naming import Names
from boundcheck.goals.verdicts import Verdict
from boundcheck.language.diagnostics import printable
from boundcheck.language.document import Document, Kind, Lemma, Use
from boundcheck.run.results import LemmaResult, Results, assignments

LISTING: Final = "steps.txt"
_LIBRARY: Final = ("Functions", "Laws", "Rules", "Checker")
_SCHEMAS: Final = "Schemas"


@dataclass(frozen=True, slots=True)
class Project:
    files: Mapping[str, str]
    summary: str
    steps: Sequence[ExportedStep]


def project(results: Results, documents: Sequence[Document]) -> Project:
    folder = files(__package__) / "library"
    sources = {name: (folder / f"{name}.v").read_text("utf-8") for name in _LIBRARY}
    sources[_SCHEMAS] = "\n".join(_schemas())
    names, listing = Names(), []
    done: dict[int, list[ExportedStep]] = {}
    lemmas = results.checked
    uses = _uses([result.lemma for result in lemmas], documents)
    for at in TopologicalSorter(uses).static_order():
        lemma, module = lemmas[at], names.new(f"lemma_{lemmas[at].name}")
        used = {step.result.step.id: step for other in uses[at] for step in done[other]}
        export = LemmaExport(lemma, module, used)
        steps = done[at] = [export.export(step) for step in lemma.steps]
        if any(step.theorems for step in steps):
            sources[module] = "\n".join(_module(lemma, module, steps, Data(export.variables)))
        listing += ["", f"{lemma.name} ({lemma.lemma.span.file})", *_entries(module, steps)]
    steps = [step for each in done.values() for step in each]
    summary = _summary(steps)
    changed = [f"with {assignments(results.overrides)}"] if results.overrides else []
    made = {f"{name}.v": text for name, text in sources.items()}
    made["_CoqProject"] = "\n".join(["-Q . Boundcheck", *made, ""])
    made[LISTING] = "\n".join(map(printable, [summary, *changed, *listing, ""]))
    return Project(made, summary, steps)


def _uses(lemmas: Sequence[Lemma], documents: Sequence[Document]) -> dict[int, list[int]]:
    """The positions of the lemmas that each one uses."""

    def key(lemma: Lemma) -> tuple[str, str]:
        return realpath(lemma.span.file), lemma.name

    positions = {key(lemma): at for at, lemma in enumerate(lemmas)}
    homes = {lemma: each for each in documents for lemma in (*each.lemmas, *each.imported)}
    return {
        at: [
            positions[key(homes[lemma].lemma(line.lemma))]
            for line in lemma.lines
            if isinstance(line, Use)
        ]
        for at, lemma in enumerate(lemmas)
    }


def _summary(steps: Sequence[ExportedStep]) -> str:
    proved = [step for step in steps if step.result.verdict is Verdict.PROVED]
    exported, scalar = sum(bool(s.theorems) for s in proved), sum(s.is_scalar for s in proved)
    return (
        f"theorems for {exported:,} of {len(proved):,} proved steps, of which {scalar:,} are scalar"
    )


def _entries(module: str, steps: Sequence[ExportedStep]) -> Iterator[str]:
    for step in steps:
        result = step.result
        names = ", ".join(f"{module}.{theorem.name}" for theorem in step.theorems)
        yield f"  line {result.line}: {result.kind} {result.statement}"
        yield f"    {names}" if names else f"    not exported: {step.reason}"


def _schemas() -> Iterator[str]:
    yield comment("The rules and laws as data for the checker. The kernel's code states the rules.")
    yield "From Boundcheck Require Rules."
    yield "From Boundcheck Require Export Checker."
    yield "Import Rules(extreme(..)).\n"
    data = Data(prefix="")
    for law, lemma in schemas().values():
        yield f"Definition {law.name} := {data.law(law)}\n  (fun v => {lemma})."
    yield ""


def _module(
    lemma: LemmaResult, module: str, steps: Sequence[ExportedStep], data: Data
) -> Iterator[str]:
    theorems = [(step, theorem) for step in steps for theorem in step.theorems]
    laws = (arg for _, each in theorems for node in nodes(each.proof) for arg in node.args)
    needed = {
        law.name.partition(".")[0] for law in laws if isinstance(law, Law) and "." in law.name
    }
    yield comment(f"{lemma.name}: {lemma.lemma.title}" if lemma.lemma.title else lemma.name)
    yield f"From Boundcheck Require Import {_SCHEMAS}."
    yield from (f"From Boundcheck Require {other}." for other in sorted(needed - {module}))
    yield "\n" + comment("Proofs, as data for the checker. The theorems follow them.")
    for _, theorem in theorems:
        law, proof = data.law(theorem.law), data.proof(theorem.proof, theorem.hypotheses)
        yield from data.definitions()
        yield f"Definition {theorem.name}'law : law."
        yield f"Proof. refine ({law} _). abstract by_checking\n  {proof}.\nDefined.\n"
    for step, theorem in theorems:
        yield from _theorem(step, theorem)


def _theorem(step: ExportedStep, theorem: Theorem) -> Iterator[str]:
    result, taken = step.result, Names(RESERVED, case_matters=True)
    names = {variable: taken.new(variable.name) for variable in theorem.variables}
    yield comment(f"line {result.line}: {result.kind} {result.statement}")
    if theorem.about:
        yield comment(f"This says that {theorem.about}.")
    trusted = {
        p.formula: f"{p.kind}: {p.reason}" for p in result.step.premises if p.kind != Kind.ASSUME
    }
    binders = f" ({' '.join(names.values())} : R)" if names else ""
    yield f"Theorem {theorem.name}{binders} :"
    for condition in theorem.conditions:
        remark = f" {comment(trusted[condition])}" if condition in trusted else ""
        yield f"  {notation(condition, names)} ->{remark}"
    yield f"  {notation(theorem.conclusion, names)}."
    yield f"Proof. exact (valid {theorem.name}'law (values [{'; '.join(names.values())}])). Qed.\n"
