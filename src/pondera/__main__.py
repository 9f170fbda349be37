"""Lets `python -m pondera` stand for the `pondera` command."""

from pondera.cli import main

if __name__ == "__main__":
    main()
