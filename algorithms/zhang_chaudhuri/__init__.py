"""C. Zhang and K. Chaudhuri, "Beyond Disagreement-based Agnostic Active Learning", NIPS 2014."""

from .classes import halfspaces, intervals, stumps, thresholds
from .coefficients import ball_abstention, disagreement_coefficient, least_abstention
from .learners import Epoch, Run, learn_actively, learn_passively
from .noise import adversarial_noise, bounded_noise, tsybakov_constant, tsybakov_noise
from .predictors import Prediction, direct_predictor, disagreement_predictor, optimal_predictor
from .problem import Problem
from .queries import Answer, adaptive_query, nonadaptive_query

__all__ = [
    "Answer",
    "Epoch",
    "Prediction",
    "Problem",
    "Run",
    "adaptive_query",
    "adversarial_noise",
    "ball_abstention",
    "bounded_noise",
    "direct_predictor",
    "disagreement_coefficient",
    "disagreement_predictor",
    "halfspaces",
    "intervals",
    "learn_actively",
    "learn_passively",
    "least_abstention",
    "nonadaptive_query",
    "optimal_predictor",
    "stumps",
    "thresholds",
    "tsybakov_constant",
    "tsybakov_noise",
]
