"""Shows which nodes bear on the selected one: its Markov blanket, and those d-separated from it."""

from collections.abc import Iterable
from typing import NamedTuple

from nicegui import ui

from pondera.editor.controls import box, icon_button, menu
from pondera.editor.desk import Desk
from pondera.editor.query import all_findings
from pondera.explaining.separation import separated
from pondera.model import Kind

_HATCHING = """<svg width="0" height="0"><pattern id="hatching" width="7" height="7"
patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="7" height="7"/>
<path d="M3.5 0v7"/></pattern></svg>"""


class _Look(NamedTuple):
    label: str
    part: str  # of a node
    style: str


_BLANKET = _Look("Markov blanket", "", "outline: 3px dashed var(--blanket); outline-offset: 4px")
_SEPARATED = _Look("D-separated nodes", " .pd-shape", "fill: url(#hatching)")


class Highlight:
    """A style sheet names the nodes, so the marks outlast any redrawing of them."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._shown: object = None
        with box("floating highlighter"):
            opener = icon_button("o_highlight", "Highlight", None)
        with opener, menu(), box("stack settings"):
            self._boxes = {
                look: ui.checkbox(look.label, on_change=self._refresh).props("dense")
                for look in (_BLANKET, _SEPARATED)
            }
        self._legend = box("floating legend stack")
        ui.html(_HATCHING, sanitize=False).classes("absolute")
        self._sheet = ui.html("", sanitize=False)
        desk.listeners.append(self._refresh)

    def _refresh(self) -> None:
        desk = self._desk
        looks = [look for look, made in self._boxes.items() if made.value]
        basis = looks and (looks, desk.model, desk.nodes[:], desk.case)
        if basis == self._shown:
            return
        self._shown = basis
        is_one = len(desk.nodes) == 1 and desk.nodes[0] in desk.model
        found = {look: self._found(look, desk.nodes[0]) for look in looks if is_one}
        rules = (_rule(look, names) for look, (names, _) in found.items() if names)
        self._sheet.set_content(f"<style>{''.join(rules)}</style>")
        with self._legend.clear():
            for look, (_, words) in found.items():
                with box("line"):
                    ui.html(_swatch(look), sanitize=False)
                    ui.label(words)
            if looks and not is_one:
                ui.label("Select one node to see what bears on it.")

    def _found(self, look: _Look, name: str) -> tuple[set[str], str]:
        model = self._desk.model
        if look is _BLANKET:
            names = model.markov_blanket(name)
            return names, f"Markov blanket of {name}: {_counted(len(names), 'node')}"
        if model.kind is Kind.DAN:
            return set(), "A DAN's links do not show all that its decisions know."
        findings = all_findings(model, self._desk.case)
        given = _counted(
            len(findings.keys() - {name}), "other finding" if name in findings else "finding"
        )
        names = separated(model, name, findings)
        return names, f"D-separated from {name}, given {given}: {_counted(len(names), 'node')}"


def _rule(look: _Look, names: Iterable[str]) -> str:
    # Every character is escaped, so no name can end the selector or the sheet.
    escaped = ("".join(f"\\{ord(letter):x} " for letter in name) for name in sorted(names))
    selectors = (f'#canvas [data-node="{name}"]{look.part}' for name in escaped)
    return f"{','.join(selectors)} {{ {look.style} }}"


def _swatch(look: _Look) -> str:
    shape = f'<rect x="8" y="8" width="22" height="10" rx="4" style="{look.style}"/>'
    if look.part:
        shape = f'<rect x="2" y="3" width="34" height="20" rx="8" style="{look.style}"/>'
    return f'<svg width="38" height="26">{shape}</svg>'


def _counted(count: int, thing: str) -> str:
    return f"{count or 'no'} {thing}{'s' * (count != 1)}"
