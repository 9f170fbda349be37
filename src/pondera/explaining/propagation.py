"""Which way findings move every node, by signs alone."""

from collections.abc import Iterator, Mapping
from typing import Any

from pondera.base import text
from pondera.base.errors import PonderaError, assignments, listing
from pondera.base.result import Result
from pondera.explaining.association import Association
from pondera.explaining.gaps import Sign
from pondera.explaining.influences import snapshot_of
from pondera.explaining.link_words import called, height_of, high_state, series
from pondera.explaining.signing import Signing
from pondera.model import Evidence, Kind, Model, Node, Role
from pondera.model.dominance import rising_states
from pondera.model.findings import as_evidence

_MOVES = {"+": "rises", "-": "falls", "0": "stays", "?": "may rise or fall"}


class Propagation(Result, Mapping[str, Sign]):
    """By node, how `findings` move it from where `given` alone leaves it."""

    def __init__(
        self,
        signing: Signing,
        signs: Mapping[str, Sign],
        findings: Mapping[str, str],
        given: Mapping[str, str],
    ) -> None:
        self.model, self.findings, self.given = signing.model, findings, given
        self.links, self._signs = signing.links, signs
        self.notes = [
            f"The stated sign of {source!r} on {target!r} was used, but the numbers break it."
            for source, target in signing.contradicted
        ]

    def __getitem__(self, name: str) -> Sign:
        return self._signs[self.model[name].name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._signs)

    def __len__(self) -> int:
        return len(self._signs)

    def summary(self) -> list[str]:
        known = [f"Given: {assignments(self.given)}"] * bool(self.given)
        return [f"Findings: {assignments(self.findings)}", *known, *self.notes]

    def rows(self) -> list[tuple[str, str, str]]:
        return [(name, high_state(self.model[name]) or "", sign) for name, sign in self.items()]

    def sentences(self) -> list[str]:
        found, known = (
            series([f"{called(self.model[name])} is {state}" for name, state in states.items()])
            for states in (self.findings, self.given)
        )
        opening = f"Given that {known}, suppose" if known else "Suppose"
        rest = (n for n in self.model if n.name not in self.findings and n.name not in self.given)
        moves = (f"Then {_subject(node)} {_MOVES[self[node.name]]}." for node in rest)
        return [f"{opening} we find that {found}.", *moves, *self.notes]

    def to_dict(self) -> dict[str, Any]:
        return {
            "findings": dict(self.findings),
            "given": dict(self.given),
            "signs": dict(self._signs),
            "high": {node.name: high_state(node) for node in self.model},
            "notes": self.notes,
        }

    def to_columns(self) -> dict[str, list[Any]]:
        highs = [high_state(self.model[name]) for name in self]
        return {"node": list(self), "high": highs, "sign": list(self.values())}

    def __str__(self) -> str:
        table = text.columns([("node", "high", "sign"), *self.rows()], "<<<")
        return "\n".join([*map(text.printable, self.summary()), table])


def propagate(model: Model, evidence: Evidence, *, given: Evidence | None = None) -> Propagation:
    """Return which way the findings move each node: "+", "-", "0", or "?" if signs cannot tell.

    A finding is a state, or "+" or "-" for the highest or the lowest. `given` holds what was known
    before, as an effect whose causes may explain each other away. A link has its stated sign, or
    else that of its numbers, so a model needs none. A decision without a policy keeps its option.

    >>> import pondera
    >>> signs = pondera.propagate(pondera.example("obesity"), {"Th": "yes"})
    >>> signs["Ch"], signs["Ob"]
    ('-', '0')
    """
    model = snapshot_of(model, "propagate")
    if model.kind in (Kind.DAN, Kind.MID):
        advice = "Use expand first." if model.kind is Kind.MID else "Use influences for its links."
        raise PonderaError(f"signs are not propagated in a {model.kind.value!r} model. {advice}")
    new = _states(model, as_evidence(evidence))
    known = _states(model, {**model.standing, **as_evidence(given, "given")})
    if not new:
        raise PonderaError("there is nothing to propagate. Give a finding, as in {'A': '+'}.")
    if both := [name for name in new if name in known]:
        raise PonderaError(f"{listing(both)} is both found and given. Leave it out of one.")
    free = [node.name for node in model if node.role is Role.DECISION and not node.relation]
    held = {name: "" for name in free if name not in new} | known
    ways = {name: _way(model[name], state) for name, state in new.items()}
    signing = Signing(model, free)
    association = Association(signing, ways, held)
    signs: dict[str, Sign] = {
        name: "0" if name in held else ways.get(name) or association.sign_of(name)
        for name in model.nodes
    }
    return Propagation(signing, signs, new, known)


def _states(model: Model, findings: Evidence) -> dict[str, str]:
    return {name: _state(model[name], finding) for name, finding in findings.items()}


def _state(node: Node, finding: object) -> str:
    if not node.states or isinstance(finding, Mapping):
        raise PonderaError(
            f"a finding on {node.name!r} can be propagated only as one of a node's states, "
            "and not as a number or a likelihood. Give a state, '+' or '-'."
        )
    if finding in ("+", "-") and finding not in node.states:
        return rising_states(node)[-1 if finding == "+" else 0]
    return node.states[node.index(finding)]


def _way(node: Node, state: str) -> Sign:
    low, *higher = rising_states(node)
    return "0" if not higher else "-" if state == low else "+" if state == higher[-1] else "?"


def _subject(node: Node) -> str:
    return height_of(node) if node.states else f"the expected value of {called(node)}"
