import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real footage, which is no part of the repository."""
    folder = Path(os.environ.get("DOTSRS_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no real footage in {folder}; set DOTSRS_DATA")
    return folder
