"""Best constants, repairs, unused hypotheses and differences. Nothing here grants a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from boundcheck.language.document import Document
from boundcheck.run.results import LemmaResult, Results
from boundcheck.run.settings import Advice, Settings


def advise(
    results: Results,
    documents: Sequence[Document],
    settings: Settings,
    advice: Advice,
    wanted: Callable[[LemmaResult], bool] = lambda lemma: True,
) -> Results:
    """The results of checking `documents`, with repairs and unused premises as asked for.

    Verdicts and times stay as they were.
    """
    if not (advice.unused or (advice.repair and not (advice.brief and results.ok))):
        return results
    from boundcheck.analysis.adviser import Adviser  # a plain check is spared the import

    with Adviser(results, documents, settings, advice) as adviser:
        lemmas, dependencies = (
            tuple(adviser.advise(each) if wanted(each) else each for each in group)
            for group in (results.lemmas, results.dependencies)
        )
    return replace(results, lemmas=lemmas, dependencies=dependencies)
