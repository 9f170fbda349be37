"""The command line: parse, call, print.

Start-up is most of a short command's time, so each command imports what it needs itself.
"""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

_USER_ERROR, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit: with 0 if it worked, and with 2 after a user's error."""
    if arguments is None:
        _spare_the_collector()
        # The engine has threads of its own, and starting BLAS's slows the import of NumPy.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _run([*map(_as_typed, sys.argv[1:])] if arguments is None else arguments)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # Or Python would complain once more when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _as_typed(word: str) -> str:
    """Recover UTF-8 that an ASCII locale could not decode, unless it names a file."""
    return (
        word
        if os.path.lexists(word)
        else word.encode(errors="surrogateescape").decode(errors="surrogateescape")
    )


def _spare_the_collector() -> None:
    """Keep the process from searching its imports for garbage, at the start and at the end."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _run(arguments: Sequence[str]) -> None:
    import click

    from pondera.base.errors import PonderaError
    from pondera.base.progress import reported_to
    from pondera.cli import console, progress
    from pondera.cli.app import app

    try:
        with console.plain_warnings(), reported_to(progress.Display().task):
            code = app.main(arguments, "pondera", standalone_mode=False, windows_expand_args=False)
    except click.Abort:
        sys.exit(_INTERRUPTED)
    except click.ClickException as error:
        error.show()
        sys.exit(_USER_ERROR)
    except PonderaError as error:
        console.complain(str(error))
        sys.exit(_USER_ERROR)
    sys.exit(code or 0)
