"""The commands that compare two versions of a model, and revise its parameters in a table."""

from pathlib import Path

import click

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import columns
from pondera.cli import console, options
from pondera.cli.arguments import open_model, require_free
from pondera.cli.outputs import ModelOutput, Outputs


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@options.table_outputs
def diff(first: str, second: str, as_json: bool, output: Path | None) -> None:
    """Show what changed from model A to model B, and the effect on the results."""
    outputs = Outputs({"as_json": as_json, "output": output}, first, second)
    outputs.deliver(pondera.diff(open_model(first), open_model(second)))


@click.command()
@options.source
@click.option("--from", "table", type=options.FILE, metavar="TABLE", help="Set them from a table.")
@click.option("--sheet", metavar="NAME", help="The sheet of that table's workbook.")
@click.option("--add", is_flag=True, help="Add the parameters of that table that the model lacks.")
@click.option(
    "--output",
    "-o",
    type=options.FILE,
    metavar="FILE",
    help="Write the table as .csv or .xlsx. With --from, write the new model.",
)
@options.as_json
def parameters(
    source: str,
    table: Path | None,
    sheet: str | None,
    add: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """List or export a model's parameters, or set them from a spreadsheet."""
    if table is not None:
        destination, model = ModelOutput(output, source, table), open_model(source)
        revised = pondera.import_parameters(model, table, sheet=sheet, add=add)
        destination.deliver(revised, pondera.diff(model, revised), as_json=as_json)
    elif add or sheet is not None:
        raise PonderaError("--sheet and --add say how --from reads a table. Give --from one.")
    else:
        _export(source, output, as_json)


def _export(source: str, output: Path | None, as_json: bool) -> None:
    from pondera.economics.parameter_export import parameter_table

    model = open_model(source)
    if output is not None:
        require_free(output, source)
        pondera.export_parameters(model, output)
    table = parameter_table(model)
    if as_json:
        console.say_json(table.to_dicts())
    elif output is None:
        console.say(columns([table.columns, *table.fill_null("").rows()], "<" * table.width))
