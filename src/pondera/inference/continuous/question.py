"""A query on a hybrid network, checked and split into its discrete and its continuous part."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from pondera.base.errors import PonderaError
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Finding, Labelled, Model, Node, Role, rules
from pondera.model.findings import as_evidence, settled
from pondera.model.graph import reachable
from pondera.model.names import as_names
from pondera.model.relations import Uniform


class Question:
    """`numbers` holds what is known of continuous nodes, and `known` what is known of the rest."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence | None = None,
        targets: str | Iterable[str] | None = None,
        do: Evidence | None = None,
    ) -> None:
        self.model = model = model.snapshot()
        self.evidence, self.do = self._settled(evidence, "evidence"), self._settled(do, "do")
        for name in self.evidence.keys() & self.do.keys():
            raise PonderaError(f"node {name!r} is both observed and set. Remove one of the two.")
        given = self.evidence | self.do
        self.numbers = {
            n: f for n, f in given.items() if isinstance(f, float) and model[n].is_number
        }
        seen, fixed = (
            {n: f for n, f in p.items() if model[n].states} for p in (self.evidence, self.do)
        )
        self.known = Observations(model.derived(skeleton), seen, fixed)
        every = (node.name for node in model if node.role is not Role.UTILITY)
        named = every if targets is None else as_names(targets)
        self.targets = list(dict.fromkeys(variable_node(self.model, name).name for name in named))
        needed = self.above([*self.targets, *self.evidence])
        # The nodes that the answer depends on, parents first.
        self.order = [name for name in model.derived(Model.topological_order) if name in needed]
        self.known.require_decided(self.order)
        for name in self.order:
            if name not in self.do:
                rules.require_finished(model.family(name))

    def above(self, names: Iterable[str]) -> set[str]:
        """Return these nodes and their ancestors, once interventions have cut their links."""
        names = list(names)
        return reachable(names, self._causes).union(names)

    def state(self, name: str) -> int | None:
        return self.known.state(self.known.variable(name))

    def is_chosen(self, name: str) -> bool:
        """Say whether a node's value is given from outside, and so is no evidence of anything."""
        return name in self.do or self.model[name].relation is None

    def _causes(self, name: str) -> tuple[str, ...]:
        return () if self.is_chosen(name) else self.model[name].parents

    def _settled(self, findings: Evidence | None, argument: str) -> dict[str, Finding]:
        checked = as_evidence(findings, argument)
        for name, finding in checked.items():
            node = variable_node(self.model, name)
            if node.is_number and isinstance(finding, Mapping):
                raise PonderaError(
                    f"node {name!r} is continuous, so its finding is a number. For a measurement "
                    "with error, add a child such as 'Normal(X, sd=1)' and observe that."
                )
            checked[name] = settled(node, finding)
        return checked


def variable_node(model: Model, name: str) -> Node:
    if (node := model[name]).role is Role.UTILITY:
        advice = "Name a chance or decision node, or use discretise and then solve."
        raise PonderaError(f"node {node.name!r} is a utility. {advice}")
    return node


def follows_numbers(model: Model, node: Node) -> bool:
    return node.relation is not None and any(model[p].is_number for p in node.parents)


def skeleton(model: Model) -> Model:
    """Return the model with one state for each continuous node, and their children uniform."""

    def plain(node: Node) -> Node:
        if node.is_number:
            return replace(node, domain=Labelled(["any"]), relation=Uniform())
        return replace(node, relation=Uniform()) if follows_numbers(model, node) else node

    nodes = [plain(node) for node in model if node.role is not Role.UTILITY]
    return Model(model.name, nodes, kind=model.kind, parameters=model.parameters.values())
