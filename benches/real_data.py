"""Where the real footage lies, which is no part of the repository."""

import os
from pathlib import Path

DATA = Path(os.environ.get("DOTSRS_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
