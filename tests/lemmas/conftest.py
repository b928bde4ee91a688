"""The bundled papers, checked once for all the tests that look at them."""

import pytest

import boundcheck


@pytest.fixture(scope="session")
def papers():
    """Each paper's results by its name, with time to spare on a loaded machine."""
    return {name: boundcheck.check(name, timeout=60) for name in ("zhang-chaudhuri", "wang-zhou")}
