import numpy as np
import pytest

import boundcheck
from boundcheck.algorithms import Formulas


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def formulas():
    return Formulas(boundcheck.load("zhang-chaudhuri"))
