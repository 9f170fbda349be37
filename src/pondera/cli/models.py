"""The commands that list, check, convert and draw whole models."""

from pathlib import Path
from typing import Any, Unpack

import click

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import columns
from pondera.cli import console, options
from pondera.cli.arguments import open_model, require_free
from pondera.cli.settings import Settings


class _WithFormats(click.Command):
    """Lists the formats in its help, and only then imports them."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from pondera.formats import FORMATS, WRITE_ONLY

        both = ", ".join(ending for ending in FORMATS if ending not in WRITE_ONLY)
        with formatter.section("Formats"):
            formatter.write_dl([("read and written", both), ("written", ", ".join(WRITE_ONLY))])
            formatter.write_text("A further .gz packs any of them.")
        super().format_epilog(ctx, formatter)


@click.command(cls=_WithFormats)
@options.source
@click.argument("file", type=options.FILE, required=False)
@options.model_file
def convert(source: str, file: Path | None, output: Path | None) -> None:
    """Save a model in the format that the new file's extension names."""
    target = file or output
    if target is None or (file and output):
        raise PonderaError("name one file to write, as in: pondera convert asia.bif asia.toml")
    require_free(target, source)
    pondera.save(open_model(source), target)


@click.command()
@options.source
@click.option("--dead", multiple=True, metavar="STATE", help="A state that no one may leave.")
@options.settings
@options.one_draw
@options.as_json
def check(source: str, dead: tuple[str, ...], as_json: bool, **settings: Unpack[Settings]) -> None:
    """List what would stop an analysis, and test a Markov cohort. Exits with 2 on a fault."""
    from pondera.cli.checkup import checkup

    report = checkup(source, dead, settings)
    if as_json:
        console.say_json(report.to_dict())
    else:
        (console.complain if report.problems else console.say)(str(report))
    if report.problems:
        raise click.exceptions.Exit(2)


@click.command()
@options.source
@click.option("--output", "-o", type=options.FILE, metavar="FILE", help="Write an .svg file.")
@click.option("--bars", is_flag=True, help="Show probabilities, or a solution. Findings imply it.")
@click.option("--strategy", is_flag=True, help="Show the best strategy as a compact tree.")
@click.option("--states", is_flag=True, help="Show a Markov model's state diagram.")
@click.option("--under", metavar="STRATEGY", help="Show it under this one of cea's strategies.")
@click.option("--cycle", type=int, metavar="N", help="Show it for the move into this cycle.")
@click.option("--influences", is_flag=True, help="Colour each link by its sign.")
@click.option("--threshold", type=float, metavar="N", help="Expand only nodes this relevant.")
@click.option("--purpose", "purposes", multiple=True, help="Expand only such nodes. Repeatable.")
@options.tree
@options.settings
@options.do
@options.wtp
@options.then
@options.looks
def draw(source: str, output: Path | None, layout: Any, theme: Any, **asked: Any) -> None:
    """Draw a model, its probabilities, best strategy, decision tree or states as SVG."""
    from pondera.cli.subjects import subject_of

    if output is not None:
        require_free(output, source)
    looks = {name: asked.pop(name) for name in ("influences", "threshold", "purposes")}
    looks["purposes"] = looks["purposes"] or None
    drawing = pondera.draw(subject_of(source, **asked), layout=layout, theme=theme, **looks)
    if output is None:
        console.say_file(drawing.svg)
    else:
        drawing.save(output)


@click.command()
@click.argument("name", required=False)
@options.model_file
@options.as_json
def examples(name: str | None, output: Path | None, as_json: bool) -> None:
    """List the models that ship with Pondera, or write out the one named."""
    from pondera.examples import copy_example, names, short_text

    if output is not None:
        if name is None:
            raise PonderaError("name the example to write, as in: pondera examples asia -o a.toml")
        copy_example(name, output)
    elif name is not None and not as_json:
        from pondera.formats.native import write

        console.say_file(short_text(name) or write(pondera.example(name)).text)
    else:
        models = {known: pondera.example(known) for known in ([name] if name else names())}
        rows = [(known, str(model.kind), model.comment) for known, model in models.items()]
        if as_json:
            console.say_json([{"name": n, "kind": k, "comment": c} for n, k, c in rows])
        else:
            console.say(columns([(known, comment) for known, _, comment in rows], "<<"))


@click.command()
@click.argument("source", metavar="[FILE]", required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def edit(source: str | None, port: int, no_browser: bool) -> None:
    """Open the editor on this folder, or on a file, a folder or an example."""
    from pondera.editor.server import serve
    from pondera.engine.jit import expect_few_jobs

    def announce(address: str) -> None:
        console.say(f"The editor is at {address}\nCtrl+C stops it. Unsaved work is kept.")
        if not no_browser:
            click.launch(address)

    expect_few_jobs()
    serve(source, port, announce)
