"""``python -m headcount`` is the ``headcount`` command."""

from headcount._cli.app import main

if __name__ == "__main__":
    main()
