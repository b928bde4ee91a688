"""Running boundcheck or a peer on a set, one problem at a time."""

from collections.abc import Callable
from typing import Final, TypeAlias

from boundcheck.benchmark.encoding import Unsupported, encode
from boundcheck.benchmark.peers import PEERS
from boundcheck.benchmark.problems import Problem, ProblemSet
from boundcheck.benchmark.scores import Attempt, Score
from boundcheck.goals.verdicts import Verdict
from boundcheck.run.lemma import kill_after
from boundcheck.run.pool import Crew, WorkerLost
from boundcheck.run.results import LemmaResult
from boundcheck.run.schedule import Observer, check_documents
from boundcheck.run.settings import Settings

OWN_NAME: Final = "boundcheck"
_ASK: Final = "boundcheck.benchmark.peers:ask"
_PEER_VERDICTS: Final = {"unsat": Verdict.PROVED, "sat": Verdict.REFUTED}

OnProgress: TypeAlias = Callable[[int, int], None]  # the problems finished, and their total


class _Counter(Observer):
    def __init__(self, total: int, on_progress: OnProgress) -> None:
        self._done, self._total, self._on_progress = 0, total, on_progress

    def lemma_done(self, result: LemmaResult) -> None:
        self._done += 1
        self._on_progress(self._done, self._total)


def measure_boundcheck(problems: ProblemSet, timeout: float, on_progress: OnProgress) -> Score:
    """By the path of `boundcheck check --jobs 1 --no-cache`."""
    settings = Settings(timeout, jobs=1, cache=False)
    counter = _Counter(len(problems.problems), on_progress)
    results = check_documents([problems.document], settings, observer=counter)
    by_name = {lemma.name: lemma for lemma in results.lemmas}
    attempts = []
    for problem in problems.problems:
        lemma = by_name[problem.name]
        needs_z3 = any(step.needs_solver for step in lemma.steps)
        attempts.append(Attempt(problem, lemma.verdict, lemma.seconds, needs_z3))
    return Score(problems.name, OWN_NAME, timeout, tuple(attempts))


def measure_peer(peer: str, problems: ProblemSet, timeout: float, on_progress: OnProgress) -> Score:
    """A peer has no way to say `undefined` or `vacuous`, so those problems are left out."""
    asked = [each for each in problems.problems if each.expected in _PEER_VERDICTS.values()]
    crew = Crew()
    attempts = []
    for problem in asked:
        attempts.append(_attempt(crew, peer, problem, timeout))
        on_progress(len(attempts), len(asked))
    return Score(problems.name, peer, timeout, tuple(attempts))


def _attempt(crew: Crew, peer: str, problem: Problem, timeout: float) -> Attempt:
    try:
        script = encode(problem.goal, PEERS[peer].dialect)
        reply, seconds = crew.call(_ASK, peer, script, timeout, seconds=kill_after(timeout))
    except (Unsupported, WorkerLost) as failure:
        return Attempt(problem, Verdict.UNKNOWN, timeout, note=str(failure))
    return Attempt(problem, _PEER_VERDICTS.get(reply, Verdict.UNKNOWN), seconds)
