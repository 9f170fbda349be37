"""What one browser tab knows: its document, the selection, and the case that is shown."""

from collections.abc import Callable
from typing import Any

from nicegui import context

from pondera.base.errors import listing
from pondera.editor import faults
from pondera.editor.controls import explained, tell
from pondera.editor.document import Document, Edit
from pondera.editor.query import Query
from pondera.editor.workspace import Workspace
from pondera.model import Evidence, Model
from pondera.model.findings import PRE_RESOLUTION
from pondera.views.boxes import opened_in


class Desk:
    def __init__(self, workspace: Workspace, document: Document) -> None:
        self.workspace, self.document = workspace, document
        self.nodes: list[str] = []  # the selection, which is some nodes or one link
        self.instances: list[str] = []  # that are selected, besides the nodes
        self.opened: frozenset[str] = frozenset()  # instances that show all their nodes
        self.link: tuple[str, str] | None = None
        self.is_querying = False
        self.query = Query()
        self.shows_influences = self.shows_words = False
        self.unapplied: tuple[Model, str] | None = None  # source text, and the model it came from
        self.is_typing = False  # a box made this change, and building it again would lose the focus
        self.wanted_box = ""  # the label of the box that this change gives the cursor
        self.wants_result = False  # the panel that is being opened is to run unasked
        self.results: dict[str, Any] = {}  # the last of each analysis, by its function
        self.listeners: list[Callable[[], None]] = []
        self.watchers: list[Callable[[], None]] = []  # listeners that go when the panel closes
        self.bring_into_view: Callable[[str], None] = lambda _: None
        self.fit: Callable[[], None] = lambda: None  # the next picture into the window

    @property
    def problems(self) -> dict[str, str]:
        return self.model.derived(Model.problems_by_node)

    @property
    def is_qualitative(self) -> bool:
        return bool(self.model.derived(faults.unknown))

    @property
    def model(self) -> Model:
        return self.document.model

    @property
    def case(self) -> str:
        """The case that takes new findings. Outside Query mode, only one has a bearing."""
        return self.query.case if self.is_querying else PRE_RESOLUTION

    @property
    def findings(self) -> Evidence:
        return self.model.cases.get(self.case, {})

    def watch(self, follow: Callable[[], None]) -> None:
        """Call something now, and after every change until the panel closes."""
        self.watchers.append(follow)
        follow()

    def edit(self, edit: Edit) -> bool:
        """Make an edit and say what is lost by it, or say why it is refused."""
        before, known, client = self.model, self.problems, context.client
        with explained():
            self.document.edit(edit)
            undone = [name for name in self.problems if name in before and name not in known]
            with client:  # the control that was used may be gone by now
                if undone:
                    tell(f"Numbers are now missing in {listing(undone)}.")
                if gone := faults.dropped(before, self.model):
                    tell(f"No longer stated: {'; '.join(gone)}.")
            return True
        return False

    def type_in(self, edit: Edit) -> bool:
        self.is_typing = True
        try:
            return self.edit(edit)
        finally:
            self.is_typing = False

    def choose(self, edit: Edit) -> None:
        """Make an edit for a control that, were it refused, would go on showing it."""
        if not self.edit(edit):
            self.changed()

    def select(self, nodes: list[str], link: tuple[str, str] | None = None) -> None:
        """Select nodes and instances, or a link. A bound input stands for its instance."""
        model = self.model
        others = [name for name in nodes if name not in model]
        inputs = [found[0] for name in others if (found := model.binding_at(name))]
        self.nodes, self.instances, self.link = nodes, list(dict.fromkeys([*others, *inputs])), link
        self.changed()

    @property
    def binding(self) -> tuple[str, str] | None:
        """The instance and the input, if the selected link binds one."""
        found = self.link and self.model.binding_at(self.link[1])
        if found and self.link and self.model.instances[found[0]].node(found[1]) == self.link[0]:
            return found
        return None

    @property
    def is_undirected(self) -> bool:
        """Whether an undirected link is selected."""
        link = None if self.binding else self.link
        return link is not None and link[0] in self.model[link[1]].neighbours

    @property
    def forced(self) -> dict[str, str]:
        """The interventions of the case that is shown."""
        return self.query.do(self.model, self.case)

    def fold_or_open(self, name: str) -> None:
        """Open an instance with all that are within it, or fold it."""
        inner = {n for n in opened_in(self.model, True) if n == name or n.startswith(f"{name}.")}
        self.opened = self.opened - inner if name in self.opened else self.opened | inner
        self.fit()
        self.changed()

    def start_naming(self) -> None:
        """Put the cursor in the selected node's name."""
        self.focus("Name")

    def focus(self, label: str) -> None:
        """Put the cursor in one of the selected node's boxes."""
        self.wanted_box = label
        try:
            self.changed()
        finally:
            self.wanted_box = ""

    def ask(self, **changes: Any) -> None:
        self.query = self.query._replace(**changes)
        self.changed()

    def reveal(self, name: str) -> None:
        if (origin := self.model.origin(name)) and origin.instance not in self.opened:
            self.fold_or_open(origin.instance)
        self.select([name])
        self.bring_into_view(name)

    def changed(self) -> None:
        model = self.model
        self.nodes = [name for name in self.nodes if name in model]
        self.instances = [name for name in self.instances if name in model.instances]
        if self.link and not self.binding:
            source, target = self.link
            ends = (*model[target].parents, *model[target].neighbours) if target in model else ()
            self.link = self.link if source in ends else None
        for listener in (*self.listeners, *self.watchers):
            listener()
