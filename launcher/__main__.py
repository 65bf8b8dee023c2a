"""`python -m launcher MODULE [ARGUMENT...]` installs the development tools too, and runs MODULE with them."""

import sys

from launcher.commands import run_module

sys.exit(run_module(sys.argv[1:], extras=("test", "dev")) if sys.argv[1:] else __doc__)
