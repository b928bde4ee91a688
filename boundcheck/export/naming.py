"""Names that are safe as files and as Coq identifiers, whatever the author typed."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import Final

_LONGEST: Final = 80


class Names:
    """No two of its names differ in case alone, unless `case_matters`."""

    def __init__(self, reserved: Iterable[str] = (), *, case_matters: bool = False) -> None:
        self._key = str if case_matters else str.lower
        self._taken = set(map(self._key, reserved))

    def new(self, wanted: str) -> str:
        stem = re.sub(r"\W", "_", "".join(map(_spelled, wanted)), flags=re.ASCII)[:_LONGEST]
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        candidates = (f"{stem}_{index}" if index > 1 else stem for index in count(1))
        name = next(name for name in candidates if self._key(name) not in self._taken)
        self._taken.add(self._key(name))
        return name


def _spelled(character: str) -> str:
    match unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", name]:
            return name.lower()
        case ["GREEK", "CAPITAL", "LETTER", name]:
            return name.capitalize()
    return character
