"""Looks for proofs and counterexamples. Returns plain data, and is not trusted."""
