"""How one series is told from another: by colour, and always by a shape or a dash as well."""

from typing import Any, NamedTuple, TypeAlias

from pondera.economics.basis import Basis

Spec: TypeAlias = dict[str, Any]  # a part of a figure, as Plotly takes it

INK, MUTED, FAINT = "#1f2733", "#5b6675", "#e6e9ee"

# Okabe and Ito's colours, with wine and indigo for their yellow and black. No other cycle has their
# length, so a colour that returns has another shape.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#332288")
_TRIANGLES = ("triangle-up", "triangle-down", "triangle-left")
_SYMBOLS = ("circle", "square", "diamond", "cross", "x", "star", *_TRIANGLES)
_DASHES = ("solid", "8px,4px", "2px,3px", "10px,3px,2px,3px", "16px,5px")
_PATTERNS = ("", "/", ".", "\\", "x", "|", "+", "-", "/")


class Look(NamedTuple):
    colour: str
    symbol: str = "circle"
    dash: str = "solid"
    pattern: str = ""

    def marker(self, size: float = 13, *, is_hollow: bool = False) -> Spec:
        rim = {"color": self.colour, "width": 2} if is_hollow else {"color": INK, "width": 1}
        inside = "rgba(255,255,255,0.6)" if is_hollow else self.colour
        return {"symbol": self.symbol, "size": size, "color": inside, "line": rim}

    def curve(self, markers: int = 12) -> Spec:
        marker = {"symbol": self.symbol, "size": 8, "maxdisplayed": markers}
        line = {"color": self.colour, "dash": self.dash, "width": 2}
        return {"mode": "lines+markers", "line": line, "marker": marker}

    def bar(self) -> Spec:
        pattern = {"shape": self.pattern, "fillmode": "overlay", "fgcolor": "white", "size": 7}
        marker = {"color": self.colour, "pattern": pattern, "line": {"color": "white", "width": 1}}
        return {"type": "bar", "orientation": "h", "marker": marker}


PLAIN = Look(MUTED)
BAND: Spec = {"fill": "toself", "fillcolor": "rgba(31,39,51,0.15)", "mode": "none"}


def look(at: int) -> Look:
    return Look(*(cycle[at % len(cycle)] for cycle in (_COLOURS, _SYMBOLS, _DASHES, _PATTERNS)))


def look_of(basis: Basis, at: int) -> Look:
    """Return a strategy's look. One that stands alone has lost its place, and so takes none."""
    return look(at) if len(basis.names) > 1 else PLAIN
