"""The constants beside their best values, and the definitions."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

from boundcheck.analysis.best import BestValue
from boundcheck.kernel.certificate import TermTable, read_terms
from boundcheck.language.document import Definition, Document
from boundcheck.logic.terms import Term, variable
from boundcheck.report.derivation.tidy import tidy
from boundcheck.report.maths.layout import decimal
from boundcheck.report.memory import Memory
from boundcheck.report.model import (
    Block,
    Claim,
    Code,
    Heading,
    Maths,
    Paragraph,
    Table,
    Text,
    inline,
)
from boundcheck.report.statements import definition
from boundcheck.run.settings import Settings
from boundcheck.run.sources import Sources


def _distinct(
    documents: Sequence[Document], part: Callable[[Document], Mapping[str, Definition]]
) -> list[tuple[Definition, list[Document]]]:
    """Each definition once, with the documents that have it."""
    found: dict[tuple[str, str], tuple[Definition, list[Document]]] = {}
    for document in documents:
        for each in part(document).values():
            key = os.path.realpath(each.span.file), each.name
            found.setdefault(key, (each, []))[1].append(document)
    return list(found.values())


def constants(
    documents: Sequence[Document],
    overrides: Mapping[str, str],
    settings: Settings,
    tighten: bool,
    doing: Callable[[str], None],
) -> Iterator[Block]:
    """Best values are searched for only if asked. Otherwise an earlier search's are shown."""
    memory, rows = Memory(settings.cache), []
    contents = {file: _content(file) for document in documents for file in document.files}
    for constant, homes in _distinct(documents, lambda document: document.consts):
        own = {
            name: value for name, value in overrides.items() if any(name in d.consts for d in homes)
        }
        sources = sorted({contents[file] for home in homes for file in home.files})
        question = "best", constant.name, sources, own
        best = memory.recall(question, _cells)
        if best is None and tighten:
            doing(f"varying {constant.name}")
            stored = _stored(_search(constant.name, homes, own, settings))
            memory.keep(question, stored)
            best = _cells(stored)
        rows.append(([(inline(variable(constant.name)),), (inline(tidy(constant.value)),)], best))
    if any(best for _, best in rows):
        yield Paragraph(
            (
                "With the best value, every step that depends on the constant was proved, and with "
                "the refuted one a step fails. Each constant is varied alone. The values come from "
                "a search on these same files, and are not rechecked for each report.",
            )
        )
        head = "constant", "as set", "best", "refuted", "slack", "limited by"
        yield Table("lrrrrp", head, [[*given, *(best or [()] * 4)] for given, best in rows])
    elif rows:
        yield Paragraph(("Best values were not searched for: ", Code("--tighten"), " adds them."))
        yield Table("lr", ("constant", "as set"), [given for given, _ in rows])
    if functions := _distinct(documents, lambda document: document.defs):
        yield Heading("Definitions", "definitions")
        yield from (Claim((definition(each),)) for each, _ in functions)


def _content(file: str) -> str:
    return blake2b(Path(file).read_bytes()).hexdigest()


def _search(
    name: str, homes: Sequence[Document], overrides: Mapping[str, str], settings: Settings
) -> BestValue:
    from boundcheck.analysis.tighten import Precision, Tightener

    tightener = Tightener(Sources(home.path for home in homes), overrides, settings)
    return tightener.best(name, Precision())


def _stored(best: BestValue) -> dict[str, Any]:
    table, limit = TermTable(), best.limit
    refuted = None if limit is None or limit.strengthens else limit.value
    if not best.steps:
        remark = "no step depends on it"
    elif best.value is None:
        remark = "no value was proved"
    elif limit is None:
        remark = "no value was found that fails"
    else:
        remark = limit.step.id.lemma + (", whose premise it would strengthen" * limit.strengthens)
    values: list[Term | None] = [best.value if best.steps else None, refuted]
    indices = [None if value is None else table.index(value) for value in values]
    return {"values": indices, "terms": table.rows, "slack": best.slack, "remark": remark}


def _cells(stored: dict[str, Any]) -> list[Text]:
    terms, slack = read_terms(stored["terms"]), stored["slack"]
    best, refuted = (("–",) if i is None else (inline(terms[i]),) for i in stored["values"])
    factor: Text = (
        ("–",) if slack is None else (Maths(decimal(f"{slack:.3g}".replace("e+0", "e"))),)
    )
    return [best, refuted, factor, (str(stored["remark"]),)]
