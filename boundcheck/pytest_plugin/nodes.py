"""A `.bound` file and its lemmas, as pytest sees them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

import pytest

from boundcheck.language import Shelf
from boundcheck.language.diagnostics import Diagnostic, printable
from boundcheck.language.document import Document, Lemma
from boundcheck.run.cache import SessionCache
from boundcheck.run.explain import explain, outcome
from boundcheck.run.results import LemmaResult
from boundcheck.run.schedule import check_documents
from boundcheck.run.settings import DEFAULT_TIMEOUT, Settings
from boundcheck.run.sources import Sources

# One of each for the session, so that what many files import is read and checked once.
_SHELF: Final = pytest.StashKey[Shelf]()
_CACHE: Final = pytest.StashKey[SessionCache]()


class BoundFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        settings = _settings(self.config)
        shelf = self.config.stash.setdefault(_SHELF, {})
        (document,) = Sources([self.path], shelf).documents({})
        # As a failing test, an input error leaves the other tests to run.
        in_lemmas = {each for lemma in document.lemmas for each in lemma.diagnostics}
        if errors := [each for each in document.diagnostics if each not in in_lemmas]:
            yield InputItem.from_parent(self, name="[input]", errors=errors)
        for lemma in document.lemmas:
            yield LemmaItem.from_parent(
                self, name=lemma.name, lemma=lemma, document=document, settings=settings
            )


class InputItem(pytest.Item):
    def __init__(self, *, errors: list[Diagnostic], **options: Any) -> None:
        super().__init__(**options)
        self._errors = errors

    def runtest(self) -> None:
        pytest.fail("\n".join(map(str, self._errors)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"reading {self.path.name}"


class LemmaItem(pytest.Item):
    def __init__(
        self, *, lemma: Lemma, document: Document, settings: Settings, **options: Any
    ) -> None:
        super().__init__(**options)
        self._lemma, self._document, self._settings = lemma, document, settings

    def runtest(self) -> None:
        if self._lemma.diagnostics:
            pytest.fail("\n".join(map(str, self._lemma.diagnostics)), pytrace=False)
        cache = self.config.stash.setdefault(_CACHE, SessionCache(self._settings.cache))
        results = check_documents([self._document], self._settings, only=[self.name], cache=cache)
        if not (result := results.lemmas[0]).ok:
            pytest.fail("\n".join(map(printable, _describe(result))), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        title = f' "{printable(self._lemma.title)}"' if self._lemma.title else ""
        return self.path, self._lemma.span.line - 1, f"lemma {self.name}{title}"


def _describe(result: LemmaResult) -> Iterator[str]:
    """The first line alone goes in pytest's summary."""
    problems = [step for step in result.steps if not step.ok]
    yield "; ".join(f"line {step.line} is {outcome(step)}" for step in problems)
    for step in problems:
        yield ""
        yield f"{step.step.span}: {outcome(step)}: {step.statement}"
        yield from (f"    {line}" for line in explain(step))


def _settings(config: pytest.Config) -> Settings:
    try:
        timeout = float(config.getini("boundcheck_timeout") or DEFAULT_TIMEOUT)
        examples = int(config.getini("boundcheck_examples"))
        return Settings(timeout, 1, examples, config.getini("boundcheck_cache"))
    except (TypeError, ValueError) as error:
        raise pytest.Collector.CollectError(f"a boundcheck_ option is wrong: {error}") from None
