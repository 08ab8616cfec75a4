"""Makes `python -m ukemi` the command `ukemi`."""

import sys

from ukemi.cli import main

if __name__ == "__main__":
    sys.exit(main())
