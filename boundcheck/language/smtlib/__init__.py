"""The reader of SMT-LIB 2 scripts over the reals and the integers."""

from boundcheck.language.smtlib.script import read_script

__all__ = ["read_script"]
