"""A paper's constants and formulas as numbers, so that experiments use the checked ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundcheck.language.document import Definition, Document
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Sort
from boundcheck.run.sources import UnknownName
from boundcheck.search.refute.floats import Batch


class Function:
    """A `def` on floats or arrays, which broadcast. It gives NaN where it is undefined."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.__name__ = definition.name
        self.parameters = tuple(parameter.name for parameter in definition.parameters)

    def __call__(self, /, *arguments: ArrayLike, **named: ArrayLike) -> Any:
        given = dict(zip(self.parameters, arguments, strict=False)) | named
        if len(arguments) + len(named) != len(given) or given.keys() != set(self.parameters):
            raise TypeError(f"{self.__name__} takes one value each for {self._signature()}")
        columns = np.broadcast_arrays(*(np.asarray(given[name], float) for name in self.parameters))
        batch = Batch(dict(zip(self._definition.parameters, columns, strict=True)))
        with np.errstate(all="ignore"):
            value = batch.value(self._definition.value)
        shape = columns[0].shape if columns else ()
        return np.broadcast_to(value, shape).copy()[()]

    def _signature(self) -> str:
        return f"({', '.join(self.parameters)})"

    def __repr__(self) -> str:
        return f"<{self.__name__}{self._signature()} = {show(self._definition.value)}>"


class Definitions:
    """The `const` and `def` lines of some documents, and of those that they import."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._consts = [document.consts for document in documents]
        self._defs = [document.defs for document in documents]

    @property
    def constants(self) -> list[str]:
        return _names(self._consts)

    @property
    def functions(self) -> list[str]:
        return _names(self._defs)

    def function(self, name: str) -> Function:
        """The `def` of this name, as a NumPy callable."""
        definition = _find("def", name, self._defs)
        if definition.value.sort is Sort.BOOL:
            raise ValueError(f"{name} is a condition, and has no number for a value")
        return Function(definition)

    def constant(self, name: str) -> int | float:
        """The value of a `const`: an `int` if it is a whole number below 2^53, else a `float`."""
        value = float(Function(_find("constant", name, self._consts))())
        if np.isnan(value):
            raise ValueError(f"the constant {name} is undefined")
        return int(value) if value.is_integer() and abs(value) < 2**53 else value

    def __repr__(self) -> str:
        constants, functions = (", ".join(names) for names in (self.constants, self.functions))
        return f"<constants: {constants or 'none'}; functions: {functions or 'none'}>"


def _names(tables: Sequence[Mapping[str, Definition]]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table))


def _find(what: str, name: str, tables: Sequence[Mapping[str, Definition]]) -> Definition:
    found = {
        (table[name].parameters, table[name].value): table[name]
        for table in tables
        if name in table
    }
    if not found:
        raise UnknownName(what, name, _names(tables))
    if len(found) > 1:
        places = " and at ".join(str(definition.span) for definition in found.values())
        raise ValueError(f"{name} is defined differently at {places}; load one of the files")
    return next(iter(found.values()))
