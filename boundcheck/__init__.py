"""Prove or refute the inequality steps of theory papers."""
