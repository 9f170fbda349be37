"""A model as a Netica file."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from pondera.base.errors import PonderaError, listing
from pondera.base.text import exact
from pondera.formats.base import Written
from pondera.formats.identifiers import Identifiers, stored_list
from pondera.formats.infix import Untranslatable
from pondera.formats.losses import Losses
from pondera.formats.netica import notes, words
from pondera.formats.netica.domains import domain_fields, levels_of, spelt_states
from pondera.formats.netica.spelling import Spelling
from pondera.formats.netica.words import quoted
from pondera.formats.tables import Rows
from pondera.formats.tabular import WholeTables, first_case, note_details, with_perfect_recall
from pondera.model import Intervals, Model, Node, Role
from pondera.model.findings import Finding
from pondera.model.relations import Function, Tree
from pondera.model.relations.tree import leaves_of

_KINDS = {Role.CHANCE: "NATURE", Role.DECISION: "DECISION", Role.UTILITY: "UTILITY"}
_CONSTANT = {"kind": "CONSTANT", "discrete": "FALSE", "parents": "()"}


def write(model: Model) -> Written:
    """Return a model's file, or raise `PonderaError` if that would mean something else."""
    losses = Losses()
    case, findings = first_case(model, losses)
    plain = with_perfect_recall(model, losses)
    writing = _Writing(plain, losses)
    nodes = [writing.node(plain[name], findings.get(name)) for name in plain.topological_order()]
    if writing.refused:
        raise PonderaError(
            f"Netica has no equation for {listing(writing.refused)}, and a continuous number has "
            "no table. Discretise the model, or save it as .toml."
        )
    _note_losses(plain, losses)
    blocks = [_header(plain, case, losses), *writing.constants(), *nodes, *writing.canvas_notes()]
    return Written("\n".join([*blocks, "};\n"]), losses.phrases())


def _note_losses(model: Model, losses: Losses) -> None:
    unfit = (n.name for n in model if isinstance(n.domain, Intervals) and not levels_of(n.domain))
    losses.add("the edges of {}, whose intervals hold other ends than Netica's", unfit)
    losses.add("the points of {}", (node.name for node in model if node.points is not None))
    note_details(model, losses)


def _header(model: Model, case: str, losses: Losses) -> str:
    name = words.identifiers([model.name])[model.name]
    user = {words.NAME: quoted(model.name)} if name != model.name else {}
    user |= {words.CASE: quoted(case)} if case not in ("", words.USUAL_CASE) else {}
    user |= notes.as_user_fields(model.properties, losses)
    strays = (key for key, _ in model.properties if key.startswith("netica.") and key != notes.NOTE)
    losses.add("the properties {}", strays)
    comment = f"comment = {quoted(model.comment)};\n" if model.comment else ""
    visual = "visual V1 {\n\tdefdispform = BELIEFBARS;\n\tnodelabeling = TITLE;\n\t};\n"
    return f"// ~->[DNET-1]->~\n\nbnet {name} {{\n{comment}{_inner('user U1', user)}{visual}"


def _block(name: str, fields: Mapping[str, str], inner: str = "") -> str:
    lines = "".join([f"\t{key} = {value};\n" for key, value in fields.items()])
    return f"node {name} {{\n{lines}{inner}\t}};\n"


def _inner(head: str, fields: Mapping[str, str]) -> str:
    lines = "".join([f"\t\t{key} = {value};\n" for key, value in fields.items()])
    return f"\t{head} {{\n{lines}\t\t}};\n" if lines else ""


def _listed(items: Iterable[str]) -> str:
    return f"({', '.join(items)})"


class _Writing:
    """Writes a model's blocks, and gathers the nodes that are `refused`."""

    def __init__(self, model: Model, losses: Losses) -> None:
        self._model, self._losses = model, losses
        self._tables, self._rows = WholeTables(model, losses), Rows(", ", ",\n\t\t")
        nodes = words.identifiers(list(model.nodes))
        single = [name for name, p in model.parameters.items() if not isinstance(p.value, tuple)]
        states = {node.name: spelt_states(node.domain) for node in model}
        self._spelling = Spelling(nodes, states, words.identifiers(single, set(nodes.values())))
        self.refused: list[str] = []

    def constants(self) -> Iterator[str]:
        spelt = self._spelling.parameters
        for name, parameter in self._model.parameters.items():
            if isinstance(parameter.value, tuple):
                self._losses.add("the parameters {}", [name])
                continue
            if parameter.distribution or parameter.range or parameter.unit:
                self._losses.add("the distributions, ranges or units of the parameters {}", [name])
            fields = _CONSTANT | {"value": exact(parameter.value)}
            fields |= {"title": quoted(parameter.source)} if parameter.source else {}
            user = {words.NAME: quoted(name)} if spelt[name] != name else {}
            yield _block(spelt[name], fields, _inner("user U1", user))

    def canvas_notes(self) -> Iterator[str]:
        free = Identifiers([*self._spelling.nodes.values(), *self._spelling.parameters.values()])
        for key, text in self._model.properties:
            if key == notes.NOTE:
                yield _block(free.fresh("NOTE"), _CONSTANT | {"title": quoted(text)})

    def node(self, node: Node, finding: Finding | None) -> str:
        names, states = self._spelling.nodes, self._spelling.states[node.name]
        fields = {"kind": _KINDS[node.role], **dict(domain_fields(node.domain, states))}
        fields["parents"] = _listed([names[parent] for parent in node.parents])
        fields |= self._relation(node)
        fields |= self._kept(node, fields)
        if title := node.title or (node.name if names[node.name] != node.name else ""):
            fields["title"] = quoted(title)
        if node.comment:
            fields["comment"] = quoted(node.comment)
        if finding is not None:
            fields |= self._finding(node, finding)
        return _block(names[node.name], fields, self._user(node) + _visual(node))

    def _relation(self, node: Node) -> dict[str, str]:
        """Netica infers with tables, so an equation has one beside it wherever one can be made."""
        fields, is_drawn = self._equation(node), _is_random(node)
        has_numbers = any(not self._model[parent].states for parent in node.parents)
        if has_numbers or (is_drawn and not node.states):
            self.refused += [node.name] * (not fields and node.relation is not None)
        elif (numbers := self._tables.numbers(node, keeps_form=bool(fields))) is not None:
            fields["probs" if node.states else "functable"] = self._rows.nested(numbers)
        is_certain = bool(fields) and not is_drawn and "probs" not in fields
        is_certain = is_certain or node.role is not Role.CHANCE
        return {"chance": "DETERMIN" if is_certain else "CHANCE", **fields}

    def _equation(self, node: Node) -> dict[str, str]:
        if isinstance(node.relation, Function | Tree):
            with suppress(Untranslatable):
                return {"equation": quoted(self._spelling.equation(self._model.family(node.name)))}
        return {}

    def _kept(self, node: Node, fields: Mapping[str, str]) -> dict[str, str]:
        if not node.properties:
            return {}
        family = [*(self._model[parent] for parent in node.parents), node]
        kept = dict(notes.own_fields(family, self._losses))
        is_table = "probs" in fields or "functable" in fields
        barred = {
            *fields,
            *(() if is_table and "equation" not in fields else ("inputs", "equation")),
        }
        self._losses.add("the properties {}", (f"netica.{key}" for key in kept if key in barred))
        return {key: text for key, text in kept.items() if key not in barred}

    def _finding(self, node: Node, finding: Finding) -> dict[str, str]:
        if isinstance(finding, Mapping):
            return {"likelihood": _listed(exact(finding[state]) for state in node.states)}
        is_measured = not isinstance(finding, str) and (levels_of(node.domain) or not node.states)
        fields = {"evidence": f"#{node.index(finding)}"} if node.states else {}
        return fields | ({"value": exact(float(finding))} if is_measured else {})

    def _user(self, node: Node) -> str:
        states, fields = self._spelling.states[node.name], {}
        if self._spelling.nodes[node.name] != node.name:
            fields[words.NAME] = quoted(node.name)
        if list(states) != list(states.values()):
            fields[words.STATES] = quoted(stored_list(states))
        return _inner("user U1", fields | notes.as_user_fields(node.properties, self._losses))


def _is_random(node: Node) -> bool:
    leaves = leaves_of(node.relation)
    return any(isinstance(leaf, Function) and leaf.expression.is_random for leaf in leaves)


def _visual(node: Node) -> str:
    if node.position is None:
        return ""
    return _inner("visual V1", {"center": _listed(map(exact, node.position))})
