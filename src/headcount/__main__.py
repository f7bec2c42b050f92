"""The entry to the command line, also as ``python -m headcount``."""

import gc
import os
import sys

import lazy_loader  # type: ignore[import-untyped]

from headcount._cli.process import ending_cleanly


def main() -> None:
    """Run the command line, in a process that is set up for a quick start and end."""
    # Imports make many objects and no garbage, and our matrices are too small for threads to help.
    gc.set_threshold(100_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ending_cleanly():
        import numpy as np

        from headcount._cli.app import run

        # SciPy copies every name in NumPy, and loading these two is a third of its import.
        for unused in "f2py", "testing":
            setattr(np, unused, lazy_loader.load(f"numpy.{unused}", suppress_warning=True))
        status = run(sys.argv[1:])
        sys.stdout.flush()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
