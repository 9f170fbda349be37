"""The `pondera` command and its verbs."""

from collections.abc import Callable
from typing import Annotated

import typer

from pondera.cli import cases, console, models, queries

_COMMANDS: tuple[Callable[..., None], ...] = (
    queries.infer,
    queries.solve,
    cases.predict,
    cases.sample,
    models.convert,
    models.check,
    models.draw,
    models.examples,
)


def app_for(verb: str) -> typer.Typer:
    """Return the application. Given a verb it holds no other, since each takes time to build."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,  # Rich's panels are slow to load, and would read names as markup
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(pondera)
    for command in [c for c in _COMMANDS if c.__name__ == verb] or _COMMANDS:
        app.command()(command)
    return app


def pondera(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Bayesian networks and the decisions made with them. Try: pondera solve decide-test"""
    if version:
        from importlib.metadata import version as installed

        console.say(f"pondera {installed('pondera')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        console.say(context.get_help())
