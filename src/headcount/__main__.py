"""The entry to the command line, also as ``python -m headcount``."""

import gc
import os


def main() -> None:
    """Run the command line, in a process that is set up for a quick start and end."""
    # Imports make many objects and no garbage, and our matrices are too small for threads to help.
    gc.set_threshold(100_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from headcount._cli import app

    try:
        app.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
