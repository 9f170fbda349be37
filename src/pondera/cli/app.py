"""The `pondera` command and its verbs, of which only the one that is run is imported."""

from importlib import import_module
from typing import Any

import click

from pondera.base.errors import NoPrice, PonderaError, remedy
from pondera.cli import console

# By heading: each verb's module, and the arguments of an example.
_HEADINGS = {
    "Models": {
        "edit": ("models", "decide-test"),
        "examples": ("models", "asia -o asia.toml"),
        "check": ("models", "hiv"),
        "convert": ("models", "asia.toml asia.bif"),
        "diff": ("revisions", "decide-test decide-test-dear"),
        "parameters": ("revisions", "hiv -o inputs.xlsx"),
        "elicit": ("elicitation", "5%=2 50%=5 95%=12"),
        "draw": ("models", "asia -e xray=yes -o asia.svg"),
        "report": ("reporting", "hiv --wtp 7000 -o hiv.html"),
    },
    "Probabilities": {
        "infer": ("queries", "asia -e xray=yes -e smoke=no -t lung -t tub"),
        "explain": ("explain", "asia -e xray=yes -e smoke=no -t lung=yes"),
        "influences": ("influences", "asia"),
        "track": ("tracking", 'hiv -e "State [2]=B" --policy Therapy=monotherapy -t State'),
        "qualitative": ("qualitative", "obesity -e Th=yes -t Ch=yes"),
        "sample": ("cases", "asia 1000 -o cases.csv"),
        "predict": ("cases", "asia cases.csv -t lung"),
    },
    "Decisions and cost-effectiveness": {
        "solve": ("decisions", "decide-test --policy Dec:Test=yes"),
        "value": ("decisions", "decide-therapy Disease"),
        "cea": ("economics", "hiv --wtp 7000 -o strategies.csv"),
        "evolution": ("economics", "hiv State"),
        "expand": ("economics", "hiv --horizon 5 -o unrolled.toml"),
        "budget": ("research", "hiv --eligible 2000 --current monotherapy --future combination"),
    },
    "Uncertainty": {
        "psa": ("simulation", "hiv -n 1000 --wtp 7000 --plot curves.html"),
        "evsi": ("research", "hiv --study normal:medical_C,sd=9000 --size 500 --wtp 7000"),
        "tornado": ("sensitivity", "hiv --wtp 7000 --spread 20%"),
        "spider": ("sensitivity", "hiv --wtp 7000 --spread 20%"),
        "one-way": ("sensitivity", "hiv relative_risk --values 0.3:0.7:0.1"),
        "two-way": ("sensitivity", "hiv relative_risk lamivudine --wtp 7000 --spread 50%"),
        "threshold": ("sensitivity", "hiv lamivudine --between 0:5000 --wtp 7000"),
        "scenarios": ("sensitivity", "hiv scenarios.toml --wtp 7000"),
    },
    "Learning": {
        "learn": ("learning", "cases.csv -o learned.toml"),
        "fit": ("learning", "learned.toml cases.csv -o fitted.toml"),
        "validate": ("learning", "asia cases.csv -t lung"),
        "compare": ("learning", "asia learned.toml"),
        "fuse": ("fusion", "asia learned.toml -o fused.toml"),
    },
}
_VERBS = {verb: entry for verbs in _HEADINGS.values() for verb, entry in verbs.items()}


def _example(verb: str) -> str:
    return f"Example: pondera {verb} {_VERBS[verb][1]}"


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _VERBS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _VERBS))
        for heading, verbs in _HEADINGS.items():
            rows = [(verb.ljust(width), _command(verb).get_short_help_str(200)) for verb in verbs]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word, *rest = args
        if word == "help":
            return self.resolve_command(ctx, [*rest[:1], "--help"])
        if word not in _VERBS and not word.startswith("-") and not ctx.resilient_parsing:
            if rest and rest[0] in _VERBS:
                ctx.fail(f"The verb comes first, as in: pondera {rest[0]} {word}")
            ctx.fail(f"There is no verb {word!r}. {remedy(word, _VERBS)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NoPrice as error:
            verb = _command(str(ctx.invoked_subcommand))
            if not any("--wtp" in option.opts for option in verb.params):
                raise
            raise PonderaError(f"{error} Use --wtp PRICE.") from None
        except click.UsageError as error:
            if ctx.invoked_subcommand is None:
                raise
            message = f"{error.format_message()}\n{_example(ctx.invoked_subcommand)}"
            raise click.UsageError(message, error.ctx) from None


def _command(verb: str) -> click.Command:
    module = import_module(f"pondera.cli.{_VERBS[verb][0]}")
    command: click.Command = getattr(module, verb.replace("-", "_"))
    command.epilog = f"\b\n{_example(verb)}"  # which keeps it on one line
    return command


@click.group(
    "pondera",
    cls=_Verbs,
    subcommand_metavar="VERB [ARGS]...",
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pondera", message="pondera %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Bayesian networks and the decisions made with them.

    Most verbs take a MODEL: a model file, or the name of an example.

    \b
    Try: pondera solve decide-test
         pondera solve --help
    """
    if context.invoked_subcommand is None:
        console.say(context.get_help())
