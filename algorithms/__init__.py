"""Reference implementations of the bundled papers' algorithms; see docs/algorithms.md."""

from . import wang_zhou, zhang_chaudhuri
from .formulas import Formulas

__all__ = ["Formulas", "wang_zhou", "zhang_chaudhuri"]
