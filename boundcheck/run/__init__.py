"""Checking documents: budgets, killable workers and results. Nothing here grants a verdict."""
