"""The file of certificates: the sources as they were read, and each step with its evidence."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final

from boundcheck.export.replay import ARCHIVE, FORMAT, read_sources
from boundcheck.goals.evidence import Writer
from boundcheck.goals.verdicts import Evidence, Proved
from boundcheck.language.diagnostics import Span, error
from boundcheck.language.document import Document
from boundcheck.language.source import read_source
from boundcheck.run.results import LemmaResult, Results

_SPREAD: Final = frozenset({"sources", "lemmas", "steps", "goals", "text"})


class Archive:
    """Make it before the check, so that an edit during a long run does not get into it."""

    def __init__(
        self, documents: Sequence[Document], overrides: Mapping[str, str], only: Iterable[str]
    ) -> None:
        files = [file for document in documents for file in (document.path, *document.files)]
        paths = {file: Path(os.path.abspath(file)) for file in files}  # noqa: PTH100 (keeps links)
        root = os.path.commonpath([path.parent for path in paths.values()])
        self._names = names = {f: path.relative_to(root).as_posix() for f, path in paths.items()}
        asked = {names[document.path] for document in documents}
        self._data = {
            "format": FORMAT,
            "boundcheck": version("boundcheck"),
            "set": dict(overrides),
            "only": list(only),
            "sources": [
                {"file": name, "checked": name in asked, "text": read_source(file).text.split("\n")}
                for name, file in {names[file]: Path(file) for file in files}.items()
            ],
        }
        try:
            read_sources(self._data)
        except ValueError as fault:
            message = f"the sources cannot be read once they are moved: {fault}"
            raise error(Span(files[0]), message, "import files by relative paths") from None

    def files(self, results: Results) -> dict[str, str]:
        lemmas = [_lemma(result, self._names) for result in results.checked]
        return {ARCHIVE: _laid_out({**self._data, "lemmas": lemmas}) + "\n"}


def _lemma(result: LemmaResult, names: Mapping[str, str]) -> dict[str, Any]:
    writer, points = Writer(), dict[str, int]()

    def written(evidence: Evidence) -> dict[str, Any]:
        if not isinstance(evidence, Proved):
            return writer.write(evidence)
        point = json.dumps(writer.point(evidence.instance.point))
        return writer.write(evidence) | {"point": points.setdefault(point, len(points))}

    steps = [
        {
            "line": step.line,
            "kind": step.kind,
            "statement": step.statement,
            "verdict": step.verdict.value,
            "goals": [written(goal.evidence) for goal in step.goals],
        }
        for step in result.steps
    ]
    file = names[result.lemma.span.file]
    shared = {"points": [*map(json.loads, points)], "terms": writer.table.rows}
    return {"name": result.name, "file": file, "steps": steps, **shared}


def _laid_out(value: Any, indent: str = "", spread: bool = True) -> str:
    """JSON with a line for each statement and each line of a source, but not for each number."""
    inner = indent + " "
    if spread and value and isinstance(value, list):
        return "[" + ",".join(f"\n{inner}{_laid_out(v, inner)}" for v in value) + f"\n{indent}]"
    if spread and isinstance(value, dict):
        rows = (f'\n{inner}"{k}": {_laid_out(v, inner, k in _SPREAD)}' for k, v in value.items())
        return "{" + ",".join(rows) + f"\n{indent}}}"
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
