"""Derivation reports, written from one model in four formats. docs/reports.md describes them."""
