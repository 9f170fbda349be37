"""The commands that list, check, convert and draw whole models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import columns
from pondera.cli import console
from pondera.cli.arguments import evidence_of, open_model, refuse_overwriting, states_of
from pondera.cli.options import Case, Do, Findings, Json, Policies, Source, Wtp
from pondera.model import Kind

Converted = Annotated[
    Path | None, Argument(metavar="[FILE]", help="The .toml, .bif or .pgmx file to write.")
]
ModelFile = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write a .toml, .bif or .pgmx file.")
]
Example = Annotated[
    str | None, Argument(metavar="[NAME]", help="Write this example out, by default as TOML.")
]
Picture = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write an .svg file.")
]
Bars = Annotated[
    bool, Option("--bars", help="Show probabilities, or a diagram's solution. Findings imply it.")
]
Layout = Annotated[str, Option(metavar="stored|auto|down|right", help="How to place the nodes.")]
Theme = Annotated[str, Option(metavar="auto|light|dark", help="The colours.")]


def convert(source: Source, file: Converted = None, output: ModelFile = None) -> None:
    """Save a model in the format that the new file's extension names."""
    target = file or output
    if target is None or (file and output):
        raise PonderaError("name one file to write, as in: pondera convert asia.bif asia.toml")
    refuse_overwriting(target, source)
    pondera.save(open_model(source), target)


def check(source: Source, as_json: Json = False) -> None:
    """List what would stop an analysis. Exits with 2 if anything would."""
    from pondera.cli.checkup import checkup

    report = checkup(source)
    if as_json:
        console.say_json(report.to_dict())
    else:
        (console.complain if report.problems else console.say)(str(report))
    if report.problems:
        raise Exit(2)


def draw(
    source: Source,
    output: Picture = None,
    findings: Findings = None,
    case: Case = None,
    do: Do = None,
    bars: Bars = False,
    policies: Policies = None,
    wtp: Wtp = None,
    layout: Layout = "stored",
    theme: Theme = "auto",
) -> None:
    """Draw a model as SVG, with probabilities or policies if asked."""
    model = open_model(source)
    evidence, forced = evidence_of(model, findings, case), states_of(model, do)
    is_diagram = model.kind is not Kind.BAYESIAN_NETWORK
    subject: object = model
    if policies or wtp is not None or (is_diagram and not do and (bars or findings or case)):
        if do:
            raise PonderaError("--do cannot be used with --policy or --wtp. Choose one.")
        known = evidence if findings or case else None
        subject = pondera.solve(model, evidence=known, policies=states_of(model, policies), wtp=wtp)
    elif bars or findings or case or do:
        subject = pondera.infer(model, evidence, do=forced)
    drawing = pondera.draw(subject, layout=layout, theme=theme)  # type: ignore[arg-type]
    if output is None:
        console.say_file(drawing.svg)
    else:
        refuse_overwriting(output, source)
        drawing.save(output)


def examples(name: Example = None, output: ModelFile = None, as_json: Json = False) -> None:
    """List the models that ship with Pondera, or write one out."""
    from pondera.examples import names

    if output is not None:
        if name is None:
            raise PonderaError("name the example to write, as in: pondera examples asia -o a.toml")
        pondera.save(pondera.example(name), output)
    elif name is not None and not as_json:
        from pondera.formats.native import write

        console.say_file(write(pondera.example(name)).text)
    else:
        models = {known: pondera.example(known) for known in ([name] if name else names())}
        rows = [(known, str(model.kind), model.comment) for known, model in models.items()]
        if as_json:
            console.say_json([{"name": n, "kind": k, "comment": c} for n, k, c in rows])
        else:
            console.say(columns([(known, comment) for known, _, comment in rows], "<<"))
