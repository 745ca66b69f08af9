import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    """The build folder that is under test."""
    return Path(os.environ.get("SUPPLE_BUILD", ROOT / "build"))
