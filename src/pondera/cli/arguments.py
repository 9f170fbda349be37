"""From the words on the command line to models, findings and safe places to write."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import pondera
from pondera.base import progress
from pondera.base.errors import (
    PonderaError,
    PonderaWarning,
    UnknownName,
    assignments,
    listing,
    remedy,
)
from pondera.cli.options import as_path
from pondera.model import Finding, Kind, Model, Node
from pondera.model.findings import settled, without
from pondera.model.timing import split

_TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".parquet")
_LATER_NAME = re.compile(r"[,;] ?([^,;=]+)=")
_WEIGHT = re.compile(r"(.+?):\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?:,|$)", re.DOTALL)


class Premises(TypedDict):
    """The options that set a decision problem, as they were typed."""

    findings: Sequence[str]
    case: str | None
    no_evidence: bool
    policies: Sequence[str]
    exact: bool | None


def open_model(source: str) -> Model:
    """Open a file or an example. A model file has an extension, and an example has none."""
    from pondera.engine.jit import expect_few_jobs

    expect_few_jobs()
    if source.lower().endswith(_TABLES):
        raise PonderaError(
            f"{source} is a table, and a model is needed in its place. Name the model first, "
            f"or make one from cases with: pondera learn {source} -o learned.toml"
        )
    if "." in source or os.sep in source:
        with progress.task(f"Reading {Path(source).name}"):
            return pondera.load(as_path(source))
    return _example(source)


def _example(name: str) -> Model:
    """Open an example, and point to a file that may have been meant: Windows hides its ending."""
    from pondera.examples import names
    from pondera.formats import FORMATS

    files = [name + ending for ending in FORMATS if os.path.isfile(name + ending)]  # noqa: PTH113
    if files and name not in names():
        raise UnknownName(f"there is no example {name!r}. Did you mean the file {files[0]!r}?")
    if files:
        message = f"{name!r} is the bundled example, and not your file {files[0]!r}."
        warnings.warn(message, PonderaWarning, stacklevel=1)
    return pondera.example(name)


def open_diagram(source: str, verb: str, instead: str) -> Model:
    """Open a model for a verb that cannot follow slices. `instead` names what can."""
    model = open_model(source)
    if model.kind is Kind.MID:
        raise PonderaError(
            f"{source} is a Markov model, and {verb} needs a node for each slice. Unroll it with "
            f"'pondera expand MODEL -o unrolled.toml' and give {verb} that file, or use {instead}."
        )
    return model


def evidence_of(
    model: Model, texts: Iterable[str] | None, case: str | None = None
) -> dict[str, Finding]:
    """Return a stored case, if one is named, with the typed findings on top."""
    evidence, forced = evidence_and_do(model, texts, (), case)
    if forced:
        raise PonderaError(
            f"the case {case!r} sets {assignments(forced)}, and only its findings could be used "
            "here. Type them with -e, and what it sets with --do or --policy."
        )
    return evidence


def evidence_and_do(
    model: Model, texts: Iterable[str] | None, do: Iterable[str], case: str | None
) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """Return findings and interventions. What is typed of a node replaces what the case says."""
    if case is not None and case not in model.cases:
        raise UnknownName(f"there is no stored case {case!r}. {remedy(case, model.cases)}")
    found, forced = _assigned(model, texts, _finding), states_of(model, do)
    return (
        without(model.cases.get(case or "", {}), forced) | found,
        without(model.interventions.get(case or "", {}), found) | forced,
    )


def states_of(model: Model, texts: Iterable[str] | None) -> dict[str, Finding]:
    """Read NODE=STATE where only one state or number will do, as for an intervention."""
    return _assigned(model, texts, _value)


def target_of(model: Model, text: str | None) -> tuple[str | None, str | None]:
    """Read NODE, or NODE=STATE."""
    if text is None or text in model or "=" not in text:
        return text, None
    [(node, state)] = states_of(model, [text]).items()
    return node, str(state)


def posed(model: Model, premises: Premises) -> dict[str, Any]:
    """Return the arguments that `value_of_information` shares with `solve`."""
    findings, case, no_evidence = premises["findings"], premises["case"], premises["no_evidence"]
    refuse_together(no_evidence=no_evidence, evidence=findings or case)
    imposed = _assigned(model, premises["policies"], _policy)
    return {
        "evidence": evidence_of(model, findings, case) if findings or case or no_evidence else None,
        "policies": imposed,
        "exact": premises["exact"],
    }


def require_free(output: Path, *inputs: str | Path) -> None:
    """Refuse, before the work, a place that cannot take a file or that holds an input."""
    if os.path.isdir(output) or not os.path.isdir(output.parent):  # noqa: PTH112
        cause = "it is a folder" if os.path.lexists(output) else "there is no such folder"
        raise PonderaError(f"{output} was not saved: {cause}. Try another place.")
    for source in inputs:
        # Not Path.exists, which raises on a name that is too long.
        if all(map(os.path.exists, (output, source))) and output.samefile(source):
            raise PonderaError(f"{output} is also an input. Give the output another name.")


def require_model_file(output: Path, *inputs: str | Path) -> None:
    """Do as `require_free`, and refuse a name that is of no model format."""
    from pondera.formats import format_of

    require_free(output, *inputs)
    format_of(output)


def flag(name: str) -> str:
    """Return an option as it is typed."""
    return f"--{name.replace('_', '-')}"


def refuse_together(**options: object) -> None:
    """Refuse options that exclude each other."""
    given = [flag(name) for name, value in options.items() if value]
    if len(given) > 1:
        raise PonderaError(f"{' and '.join(given)} cannot be used together. Choose one.")


def _assigned(
    model: Model, texts: Iterable[str] | None, read: Callable[[Node, str], Finding]
) -> dict[str, Finding]:
    found: dict[str, Finding] = {}
    for text in texts or ():
        node, value = _assignment(model, text, read)
        if found.setdefault(node, value) != value:
            raise PonderaError(f"node {node!r} is given as both {found[node]!r} and {value!r}.")
    return found


def _assignment(
    model: Model, text: str, read: Callable[[Node, str], Finding]
) -> tuple[str, Finding]:
    """Split at whichever '=' has a node before it and a finding on that node after it."""
    cuts = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    if not cuts:
        raise PonderaError(f"{text!r} has no '='. Write NODE=STATE, in quotes if it has spaces.")
    cuts = [(name if name in model else name.strip(), value) for name, value in cuts]
    readings, errors = {}, []
    for name, value in [cut for cut in cuts if _find(model, cut[0])] or cuts[:1]:
        try:
            readings[name] = read(_find(model, name) or model[name], value)
        except PonderaError as error:
            errors.append(error)
    if len(readings) > 1:
        raise PonderaError(
            f"{text!r} fits the nodes {listing(readings)}. Put spaces round the '=' that you mean."
        )
    if not readings and any(name in model for name in _LATER_NAME.findall(text)):
        raise PonderaError(f"{text!r} names several nodes. Repeat the option for each.")
    if not readings:
        raise errors[-1]
    return readings.popitem()


def _find(model: Model, name: str) -> Node | None:
    """Return a node. In a Markov model, a declared slice stands for all those of its variable."""
    if name in model:
        return model[name]
    variable = split(name)[0]
    for node in model if model.kind is Kind.MID else ():
        if split(node.name)[0] == variable != node.name:
            return replace(node, name=name)
    return None


def _state(node: Node, text: str) -> str:
    return node.states[node.index(_label(node, text))]


def _value(node: Node, text: str) -> Finding:
    return _state(node, text) if node.states else settled(node, text.strip())


def _finding(node: Node, text: str) -> Finding:
    return settled(node, (node.states and _weights(node, text)) or _label(node, text))


def _policy(node: Node, text: str) -> Finding:
    chances = _weights(node, text)
    return dict.fromkeys(node.states, 0.0) | chances if chances else _state(node, text)


def _weights(node: Node, text: str) -> dict[str, float]:
    """Read yes:0.8,no:0.2. Anything else has no weights."""
    pairs = list(_WEIGHT.finditer(text))
    if _label(node, text) in node.states or not pairs or pairs[-1].end() < len(text):
        return {}
    weights = {_state(node, pair[1]): float(pair[2]) for pair in pairs}
    if len(weights) < len(pairs):
        raise PonderaError(f"node {node.name!r}: {text!r} gives a state twice.")
    return weights


def _label(node: Node, text: str) -> str:
    return text if text in node.states else text.strip()
