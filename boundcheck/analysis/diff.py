"""What changed between two results, each as `boundcheck check --json` prints it."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Final, TypeAlias

from boundcheck.goals.verdicts import Verdict
from boundcheck.language.diagnostics import Span, error
from boundcheck.run.results import ALL_AS_EXPECTED, SOMETHING_UNKNOWN, SOMETHING_WRONG
from boundcheck.run.serialise import FORMAT as RESULTS_FORMAT

FORMAT: Final = 1
_WRONG: Final = (Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS)


class ChangeKind(StrEnum):
    BROKEN = "broken"
    UNKNOWN = "unknown"
    FIXED = "fixed"
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Entry:
    """A step or an assumption of one run. An assumption has no verdict."""

    lemma: str
    file: str
    line: int
    kind: str
    statement: str
    label: str
    fingerprint: str
    verdict: Verdict | None
    counts_as: Verdict | None
    witness: Mapping[str, str] | None


@dataclass(frozen=True, slots=True)
class Change:
    """`steps` of the new run follow only from this one, and `lemmas` use its lemma at any depth."""

    kind: ChangeKind
    old: Entry | None
    new: Entry | None
    steps: tuple[Entry, ...] = ()
    lemmas: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Difference:
    """`unread` counts the input errors of the new run, which may be why steps are gone."""

    changes: tuple[Change, ...]
    unread: int = 0

    def of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    @property
    def exit_status(self) -> int:
        if self.unread or self.of_kind(ChangeKind.BROKEN):
            return SOMETHING_WRONG
        return SOMETHING_UNKNOWN if self.of_kind(ChangeKind.UNKNOWN) else ALL_AS_EXPECTED

    def to_json(self) -> dict[str, Any]:
        """What `boundcheck diff --json` prints."""
        changes = [asdict(change) for change in self.changes]
        return {"format": FORMAT, "changes": changes, "unread": self.unread}


_Name: TypeAlias = tuple[str, str]  # a lemma's file and name


class Run:
    """One result, read. Raises `ValueError` if the data is not a result."""

    def __init__(self, data: Any) -> None:
        self.lemmas: dict[_Name, list[Entry]] = {}
        self._users: defaultdict[str, list[_Name]] = defaultdict(list)
        self._resting: defaultdict[tuple[str, int, str], list[Entry]] = defaultdict(list)
        try:
            if (version := data["format"]) != RESULTS_FORMAT:
                raise ValueError(
                    f"its format is {version}, and this version reads {RESULTS_FORMAT}"
                )
            self.errors = len(data.get("errors", ()))
            for lemma in (*data.get("dependencies", ()), *data["lemmas"]):
                self._read(lemma)
        except KeyError as missing:
            raise ValueError(f"the key {missing} is missing") from None
        except (TypeError, AttributeError, OverflowError):
            raise ValueError("a value is of the wrong type") from None

    def _read(self, lemma: Mapping[str, Any]) -> None:
        name = str(lemma.get("file", "")), str(lemma["name"])
        assumed = [each for each in lemma.get("premises", ()) if each["kind"] == "assume"]
        entries = self.lemmas[name] = [_entry(name, each, None) for each in assumed]
        for step in lemma["steps"]:
            entries.append(_entry(name, step, Verdict(step["verdict"])))
            if "uses" in step:
                self._users[step["uses"]].append(name)
            for other in step.get("rests_on", ()):
                self._resting[other["lemma"], other["line"], other["statement"]].append(entries[-1])

    def resting_on(self, entry: Entry) -> tuple[Entry, ...]:
        found = list(self._resting.get((entry.lemma, entry.line, entry.statement), ()))
        for each in found:  # the list grows
            more = self._resting.get((each.lemma, each.line, each.statement), ())
            found += [other for other in more if other not in found]
        return tuple(found)

    def users_of(self, lemma: str) -> tuple[str, ...]:
        found, seen = [lemma], {lemma}
        for each in found:  # the list grows
            for _, user in self._users.get(each, ()):
                if user not in seen:
                    seen.add(user)
                    found.append(user)
        return tuple(found[1:])


def _entry(name: _Name, data: Mapping[str, Any], verdict: Verdict | None) -> Entry:
    witness = data.get("witness") and {str(k): str(v) for k, v in data["witness"].items()}
    return Entry(
        lemma=name[1],
        file=name[0],
        line=int(data["line"]),
        kind=str(data["kind"]),
        statement=str(data["statement"]),
        label=str(data.get("label", "")),
        fingerprint=str(data.get("fingerprint", "")),
        verdict=verdict,
        counts_as=verdict and Verdict(data.get("counts_as", verdict)),
        witness=witness,
    )


def compare(old: Run, new: Run) -> Difference:
    changes = []
    for before, after in _paired_lemmas(old, new):
        for was, now in _paired_entries(before, after):
            if (kind := _kind_of(was, now)) is not None and (entry := now or was) is not None:
                steps = new.resting_on(now) if now else ()
                lemmas = () if entry.kind == "erratum" else new.users_of(entry.lemma)
                changes.append(Change(kind, was, now, steps, lemmas))
    order = list(ChangeKind)
    return Difference(tuple(sorted(changes, key=lambda each: order.index(each.kind))), new.errors)


def _paired_lemmas(old: Run, new: Run) -> Iterator[tuple[list[Entry], list[Entry]]]:
    """By file and name, and then by name alone, since the runs may be from two checkouts."""
    moved: defaultdict[str, list[list[Entry]]] = defaultdict(list)
    for key, entries in old.lemmas.items():
        if key not in new.lemmas:
            moved[key[1]].append(entries)
    for key, entries in new.lemmas.items():
        if key in old.lemmas:
            yield old.lemmas[key], entries
        else:
            yield moved[key[1]].pop(0) if moved[key[1]] else [], entries
    yield from ((entries, []) for left in moved.values() for entries in left)


def _paired_entries(
    before: Sequence[Entry], after: Sequence[Entry]
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """By their text, so that lines may move. The rest pair up by label, or else by position."""
    unmatched: defaultdict[tuple[str, str], deque[int]] = defaultdict(deque)
    for position, entry in enumerate(before):
        unmatched[_text(entry)].append(position)
    partners: dict[int, int] = {}
    for position, entry in enumerate(after):
        if same := unmatched[_text(entry)]:
            partners[position] = same.popleft()
    taken = set(partners.values())
    for position, entry in enumerate(after):
        if position not in partners and entry.label:
            labelled = (
                i for i, was in enumerate(before) if was.label == entry.label and i not in taken
            )
            if (partner := next(labelled, None)) is not None:
                partners[position] = partner
                taken.add(partner)
    previous = -1
    for position, entry in enumerate(after):
        following = previous + 1
        if (
            position not in partners
            and following < len(before)
            and following not in taken
            and (before[following].verdict is None) == (entry.verdict is None)
        ):
            partners[position] = following
            taken.add(following)
        previous = partners.get(position, previous)
        yield before[partners[position]] if position in partners else None, entry
    yield from ((entry, None) for position, entry in enumerate(before) if position not in taken)


def _text(entry: Entry) -> tuple[str, str]:
    return entry.kind, "".join(entry.statement.split())


def _kind_of(old: Entry | None, new: Entry | None) -> ChangeKind | None:
    if new is None:
        return ChangeKind.REMOVED
    was = old and old.counts_as
    if new.counts_as in _WRONG and was not in _WRONG:
        return ChangeKind.BROKEN
    if new.counts_as is Verdict.UNKNOWN and was is not Verdict.UNKNOWN:
        return ChangeKind.UNKNOWN
    if old is None:
        return ChangeKind.ADDED
    if new.counts_as is Verdict.PROVED and was is not Verdict.PROVED:
        return ChangeKind.FIXED
    same = (_text(old), old.fingerprint, was) == (_text(new), new.fingerprint, new.counts_as)
    return None if same else ChangeKind.CHANGED


def read_run(path: str | PathLike[str]) -> Run:
    """Raises `InputError` unless the file holds a result."""
    name, hint = fspath(path), "write one with `boundcheck check PATH --json > FILE`"
    try:
        return Run(json.loads(Path(path).read_bytes()))
    except OSError as fault:
        raise error(Span(name), f"cannot read this file: {fault.strerror}") from None
    except json.JSONDecodeError as fault:
        span = Span(name, fault.lineno, fault.colno)
        raise error(span, f"this is not JSON: {fault.msg}", hint) from None
    except (ValueError, RecursionError) as fault:
        raise error(Span(name), f"this is not a result of `check`: {fault}", hint) from None
