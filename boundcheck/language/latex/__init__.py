"""The reader of LaTeX, whose reading is either right or refused. docs/latex.md describes it.

A formula goes through `macros`, `tidy`, `layout` and `terms`, to the same syntax tree as plain
text. `embedded` serves `$...$` in a proof file, and `paper` serves a whole `.tex` file.
"""
