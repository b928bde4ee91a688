"""What `boundcheck check` was asked for, as the stages of one run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from boundcheck.analysis import advise
from boundcheck.cli.console import complain
from boundcheck.language.document import Document
from boundcheck.run.cache import Cache
from boundcheck.run.pool import KERNEL, SEARCH, start_worker
from boundcheck.run.results import LemmaResult, Results
from boundcheck.run.schedule import Observer, Run
from boundcheck.run.settings import Advice, Settings
from boundcheck.run.sources import PAPERS, errors_of, files_at, read_lemmas


@dataclass(frozen=True, slots=True)
class Request:
    paths: Sequence[str]
    overrides: Mapping[str, str]
    only: Sequence[str]
    settings: Settings
    advice: Advice

    def start(self, cache: Cache | None = None) -> Run:
        return Run(self.settings, self.only, cache)

    def read(self, run: Run | None = None) -> list[Document]:
        """Input errors are reported at once. The `run` begins on each file as it is read."""
        files = sum(len(files_at(path)) for path in self.paths or PAPERS if path)
        # Beside the reading of one file a core is free, so loading the search costs little.
        may_recall = files > 1 and self.settings.cache
        start_worker(min(files, self.settings.workers), KERNEL if may_recall else SEARCH)
        documents = read_lemmas(self.paths, self.overrides, self.only, run.begin if run else None)
        for diagnostic in errors_of(documents):
            complain(str(diagnostic))
        return documents

    def check(
        self, documents: Sequence[Document], observer: Observer, cache: Cache | None = None
    ) -> Results:
        with self.start(cache) as run:
            return run.finish(documents, self.overrides, observer)

    def advise(
        self,
        results: Results,
        documents: Sequence[Document],
        wanted: Callable[[LemmaResult], bool] = lambda lemma: True,
    ) -> Results:
        return advise(results, documents, self.settings, self.advice, wanted)
