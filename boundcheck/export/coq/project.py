"""The files of a Coq export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from os.path import realpath
from pathlib import Path
from typing import Final

from boundcheck.export.coq.laws import schemas
from boundcheck.export.coq.printing import RESERVED, Data, comment, notation
from boundcheck.export.coq.theorems import ExportedStep, LemmaExport, Theorem
from boundcheck.export.naming import Names
from boundcheck.goals.verdicts import Verdict
from boundcheck.language.diagnostics import printable
from boundcheck.language.document import Document, Kind, Lemma, Use
from boundcheck.run.results import Results, assignments

LISTING: Final = "steps.txt"
_LIBRARY: Final = ("Functions", "Laws", "Rules", "Slopes", "Stirling", "Checker", "Calculus")
_SCHEMAS: Final = "Schemas"


@dataclass(frozen=True, slots=True)
class Project:
    files: Mapping[str, str]
    summary: str
    steps: Sequence[ExportedStep]


@dataclass(frozen=True, slots=True, eq=False)
class _Module:
    name: str
    file: str
    lemma: Lemma
    definitions: Sequence[str]
    steps: Sequence[ExportedStep]
    uses: Sequence["_Module"]


def project(results: Results, documents: Sequence[Document]) -> Project:
    folder = files(__package__) / "library"
    made = {f"{name}.v": (folder / f"{name}.v").read_text("utf-8") for name in _LIBRARY}
    made[f"{_SCHEMAS}.v"] = "\n".join(_schemas())
    modules = _modules(results, documents)
    needs: dict[str, set[str]] = {module.file: set() for module in modules}
    for module in modules:
        needs[module.file] |= {other.file for other in module.uses} - {module.file}
    ordered = {file: sorted(others) for file, others in needs.items()}
    for file in TopologicalSorter(ordered).static_order():
        lines = [f"From Boundcheck Require Import {name}." for name in (_SCHEMAS, *ordered[file])]
        lines += [line for module in modules if module.file == file for line in _module(module)]
        made[f"{file}.v"] = "\n".join([*lines, ""])
    steps = [step for module in modules for step in module.steps]
    summary = _summary(steps)
    listing = [summary, *([f"with {assignments(results.overrides)}"] if results.overrides else [])]
    listing += [line for module in modules for line in _entries(module)]
    made["_CoqProject"] = "\n".join(["-Q . Boundcheck", *made, ""])
    made[LISTING] = "\n".join([*map(printable, listing), ""])
    return Project(made, summary, steps)


def _modules(results: Results, documents: Sequence[Document]) -> list[_Module]:
    """One for each lemma, after those that it uses. Each source file gives one Coq file."""
    names, done = Names(), dict[int, _Module]()
    file_name = cache(lambda path: names.new(f"file_{Path(path).stem}"))
    uses = _uses([result.lemma for result in results.checked], documents)
    for at in _in_order(uses):
        result, used = results.checked[at], [done[other] for other in uses[at]]
        name = names.new(f"lemma_{result.name}")
        export = LemmaExport(result, name, {s.result.step.id: s for m in used for s in m.steps})
        steps = [export.export(step) for step in result.steps]
        file = file_name(realpath(result.lemma.span.file))
        done[at] = _Module(name, file, result.lemma, export.data.definitions, steps, used)
    return list(done.values())


def _in_order(uses: Mapping[int, Sequence[int]]) -> list[int]:
    """As they were written, but for moving each one below those that it uses."""
    sorter, order = TopologicalSorter(uses), []
    sorter.prepare()
    ready: list[int] = []
    while sorter.is_active():
        ready += sorter.get_ready()
        order.append(min(ready))
        ready.remove(order[-1])
        sorter.done(order[-1])
    return order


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
    others = len(proved) - scalar
    return f"theorems for {exported:,} of {scalar:,} proved scalar steps ({others:,} not scalar)"


def _entries(module: _Module) -> Iterator[str]:
    yield from ("", f"{module.lemma.name}, in {module.file}.v")
    for step in module.steps:
        result = step.result
        names = ", ".join(f"{module.name}.{theorem.name}" for theorem in step.theorems)
        yield f"  line {result.line}: {result.kind} {result.statement}"
        yield f"    {names}" if names else f"    not exported: {step.reason}"


def _schemas() -> Iterator[str]:
    yield comment("The rules and laws as data for the checker. The kernel's code states the rules.")
    yield "From Boundcheck Require Rules Stirling."
    yield "From Boundcheck Require Export Checker."
    yield "Import Rules(extreme(..)).\n"
    data = Data(prefix="")
    for law, lemma in schemas().values():
        yield f"Definition {law.name} := {data.law(law)}\n  (fun v => {lemma})."
    yield ""


def _module(module: _Module) -> Iterator[str]:
    lemma, theorems = module.lemma, [(s, theorem) for s in module.steps for theorem in s.theorems]
    if not theorems:
        return
    yield "\n" + comment(f"{lemma.name}: {lemma.title}" if lemma.title else lemma.name)
    yield f"Module {module.name}.\n"
    yield comment("Proofs, as data for the checker. The theorems follow them.")
    yield from module.definitions
    for _, theorem in theorems:
        yield f"Definition {theorem.name}'law : law.\nProof. {theorem.proof}\nDefined.\n"
    for step, theorem in theorems:
        yield from _theorem(step, theorem)
    yield f"End {module.name}."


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
