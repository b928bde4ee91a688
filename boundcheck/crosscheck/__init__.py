"""Test a goal on examples, with an evaluator that shares no code with the kernel's."""

from boundcheck.crosscheck.examples import CrossCheck, cross_check

__all__ = ["CrossCheck", "cross_check"]
