"""The data folder, which the other settings build on."""

import os
from pathlib import Path

HOME = Path(os.environ.get("RELYLAB_HOME") or "relylab-data").expanduser().resolve()
