"""Accepts or rejects evidence, and never searches. Trusted."""
