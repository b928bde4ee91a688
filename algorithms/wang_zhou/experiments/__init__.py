"""The experiments on Wang and Zhou's bounds."""

from . import choice, contraction, labels

EXPERIMENTS = [contraction.CONTRACTION, contraction.THEOREM_1, choice.CHOICE, labels.LABELS]
