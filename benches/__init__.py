"""`benches.speed` imports the scripts in here. They find their neighbours as they do when run by themselves."""

import sys

sys.path.extend(__path__)
