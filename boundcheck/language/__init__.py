"""Readers of `.bound` files, SMT-LIB and SymPy, which all give one document model."""
