"""Reference implementations of the bundled papers' algorithms. docs/algorithms.md describes them."""

from . import wang_zhou, zhang_chaudhuri
from .formulas import Formulas

__all__ = ["Formulas", "wang_zhou", "zhang_chaudhuri"]
