import pytest
from click.testing import CliRunner

from boundcheck.cli.group import boundcheck


@pytest.fixture(scope="session")
def invoke():
    """Run a command in this process, which is quicker than `run_command`."""
    return lambda *arguments: CliRunner().invoke(boundcheck, [*map(str, arguments)])
