"""A strategy as a compact tree: boxes say what to do, and rounded ones what to look at."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pondera.base.errors import TooLarge
from pondera.decisions.course import Course
from pondera.decisions.solution import Solution
from pondera.decisions.strategy import Strategy
from pondera.views.frame import Drawing
from pondera.views.layout import Size
from pondera.views.lettering import elided, plain, told_apart, width, wrapped
from pondera.views.shapes import rect, text, tooltip
from pondera.views.style import SMALL_SIZE, TITLE_SIZE, Theme
from pondera.views.twigs import MOST_TWIGS, Tip, Twig, tree_drawing

_MOST_FORKS = 3000  # before equal branches are merged
_ROOM, _LINE, _PAD_X, _PAD_Y = 190.0, 17.0, 12.0, 7.0
_MOST_STATES = 4  # on one branch


def strategy_drawing(strategy: Strategy, theme: Theme) -> Drawing:
    try:
        return course_drawing(strategy.course(_MOST_FORKS), Solution(strategy).summary(), theme)
    except TooLarge:
        raise TooLarge(
            "the strategy has too many branches to draw. Read its policies, or draw the start "
            "of its decision tree: fold it, and give a depth."
        ) from None


def course_drawing(course: Course, captions: Sequence[str], theme: Theme) -> Drawing:
    twigs = list(islice(_twigs(course, 0, ()), MOST_TWIGS + 1))
    if len(twigs) > MOST_TWIGS:
        raise TooLarge(f"the strategy has over {MOST_TWIGS:,} branches, too many to draw.")
    return tree_drawing("Strategy", twigs, captions, {}, theme)


def _twigs(course: Course, level: int, label: Sequence[str], whole: str = "") -> Iterator[Twig]:
    for tip in _tips(course):
        yield Twig(level, tip, label, whole=whole)
        level, label, whole = level + 1, (), ""
    states = [state for group, _ in course.answers for state in group]
    short = dict(zip(states, told_apart(states, _ROOM, SMALL_SIZE), strict=True))
    for group, then in course.answers:
        yield from _twigs(then, level, _either([short[s] for s in group]), " or ".join(group))


def _tips(course: Course) -> Iterator[Tip]:
    if course.actions:
        lines = [" = ".join(elided(plain(w), _ROOM, TITLE_SIZE) for w in a) for a in course.actions]
        yield _box("decision", lines, str(Course(course.actions)))
    if course.question is not None:
        yield _box("chance", wrapped(plain(course.question), _ROOM, TITLE_SIZE), course.question)
    elif not course.actions:
        words = str(course)
        size = Size(width(words, SMALL_SIZE) + 6, _LINE)
        yield Tip("end", text(words, 6 + 4j, "pd-muted"), size)


def _either(states: list[str]) -> list[str]:
    if len(states) > _MOST_STATES:
        states = [*states[: _MOST_STATES - 1], f"{len(states) - _MOST_STATES + 1:,} others"]
    return [states[0], *(f"or {state}" for state in states[1:])]


def _box(kind: str, lines: Sequence[str], whole: str) -> Tip:
    wide = max(width(line, TITLE_SIZE, bold=True) for line in lines) + 2 * _PAD_X
    size = Size(round(wide), len(lines) * _LINE + 2 * _PAD_Y)
    top = -0.5j * size.height
    parts = [tooltip(whole), rect("pd-shape", top, size, 15.5 if kind == "chance" else 1)]
    for row, line in enumerate(lines):
        at = top + complex(size.width / 2, _PAD_Y + 13 + row * _LINE)
        parts.append(text(line, at, "pd-title", "middle"))
    return Tip(kind, f"<g>{''.join(parts)}</g>", size)
