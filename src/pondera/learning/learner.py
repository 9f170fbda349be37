"""Learning step by step, steered by the user."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Unpack, overload

from pondera.base.errors import PonderaError, remedy
from pondera.base.result import Result
from pondera.base.text import columns, probability
from pondera.learning.climbing import HillClimb
from pondera.learning.constraints import Links
from pondera.learning.fitting import fit
from pondera.learning.graphs import members
from pondera.learning.moves import Move, Offer, Stepper
from pondera.learning.settings import LearnOptions, read
from pondera.learning.structure import filled, network, pc_stepper, scorer_of
from pondera.model import Model
from pondera.model.names import whole_number

_VERBS = ("add", "remove", "reverse", "orient", "collide")


class Edit(NamedTuple):
    """An edit of the link from `source` to `target`. To "collide" orients that from `other` too."""

    verb: str
    source: str
    target: str
    other: str | None = None


@dataclass(frozen=True)
class Proposal:
    """An edit with its motivation: a `gain`, a test's `p` and what it was `given`, or a rule."""

    edit: Edit
    text: str
    motivation: str
    gain: float | None
    p: float | None
    given: tuple[str, ...] | None
    is_positive: bool
    obstacle: str  # why it cannot be made, or nothing


@dataclass(frozen=True, repr=False)
class Proposals(Result, Sequence[Proposal]):
    """Edits, the best first."""

    phase: str
    items: tuple[Proposal, ...]

    @overload
    def __getitem__(self, at: int) -> Proposal: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Proposal]: ...
    def __getitem__(self, at: int | slice) -> Proposal | Sequence[Proposal]:
        return self.items[at]

    def __len__(self) -> int:
        return len(self.items)

    def to_dict(self) -> dict[str, Any]:
        return {"phase": self.phase, **self.to_columns()}

    def to_columns(self) -> dict[str, list[Any]]:
        ends = {key: [getattr(one.edit, key) for one in self] for key in Edit._fields}
        others = ("gain", "p", "motivation", "obstacle")
        return ends | {key: [getattr(one, key) for one in self] for key in others}

    def __str__(self) -> str:
        rows = [
            (one.text, one.motivation, one.obstacle and f"not allowed: {one.obstacle}")
            for one in self
        ]
        return columns(rows, "<<<") if rows else "There is nothing to propose."


class Learner:
    """Hill climbing, or with `method="pc"` the PC algorithm, one edit at a time.

    It takes the options of `learn`, but for those that only an automatic search has.

    >>> import pondera
    >>> learner = Learner(pondera.sample(pondera.example("disease-test"), 1000, seed=1))
    >>> learner.block(learner.proposals()[0])
    >>> learner.apply(learner.proposals()[0])
    >>> learner.links
    [('Test', 'Disease')]
    """

    def __init__(self, cases: Any, **options: Unpack[LearnOptions]) -> None:
        method = str(options.get("method") or "hc").lower()
        if method not in ("hc", "pc") or options.get("tabu") or options.get("restarts"):
            raise PonderaError("only plain hill climbing ('hc') and 'pc' can go step by step.")
        self.data, self._settings = read(cases, {**options, "method": method})
        self._stepper: Stepper = (
            pc_stepper(self.data, self._settings)
            if method == "pc"
            else HillClimb(scorer_of(filled(self.data, self._settings), self._settings))
        )
        self._names = self._stepper.constraints.names
        self._past: list[Any] = []
        self._stepper.move_on()

    @property
    def phase(self) -> str:
        """ "search", or for PC "independence", "colliders", "orientation" and then "done"."""
        return self._stepper.phase

    @property
    def links(self) -> list[tuple[str, str]]:
        parents = enumerate(self._stepper.parents)
        return self._named((parent, child) for child, mask in parents for parent in members(mask))

    @property
    def undirected(self) -> list[tuple[str, str]]:
        """The links that PC has not yet removed or oriented."""
        return self._named(self._stepper.loose_links())

    @property
    def blocked(self) -> list[Edit]:
        return [*map(self._edit, sorted(self._stepper.blocked))]

    def graph(self) -> Model:
        """Return the nodes with the directed links so far, and no numbers."""
        return network(self.data, self._stepper.parents, self._settings)

    def proposals(
        self, count: int = 20, *, only_allowed: bool = True, only_positive: bool = True
    ) -> Proposals:
        """Return the best edits that are not blocked. A positive one is one that cases support."""
        listed = self._listed(only_allowed, only_positive)
        return Proposals(self.phase, tuple(islice(listed, whole_number(count, "the count", 0))))

    def apply(self, edit: Proposal | Edit | tuple[str, ...]) -> None:
        """Make a proposed edit or one's own, such as `("add", "Smoker", "Cancer")`."""
        with self._step():
            self._make(self._move(edit))

    def set_links(self, links: Links) -> None:
        """Make the edits, as one step, after which these are the directed links."""
        wanted, present = (
            set(self._named(self._stepper.constraints.numbered(links))),
            set(self.links),
        )
        if wanted == present:
            return
        turned = [link for link in sorted(present - wanted) if link[::-1] in wanted]
        edits = [("remove", *link) for link in sorted(present - wanted) if link not in turned]
        edits += [("reverse", *link) for link in turned]
        edits += [("add", *link) for link in sorted(wanted - present) if link[::-1] not in turned]
        with self._step():
            while edits:  # one reversal may have to wait for another
                moves = [*map(self._move, edits)]
                at = next((at for at, m in enumerate(moves) if not self._stepper.obstacle(m)), 0)
                self._make(moves[at])
                del edits[at]

    def block(self, edit: Proposal | Edit | tuple[str, ...]) -> None:
        """Keep an edit out of the proposals, and out of what is done automatically."""
        with self._step():
            self._stepper.blocked.add(self._move(edit))

    def unblock(self, edit: Proposal | Edit | tuple[str, ...]) -> None:
        """Offer an edit again. If PC has since left its phase, undo to go back to it."""
        if (move := self._move(edit)) not in self._stepper.blocked:
            raise PonderaError(f"'{self.describe(edit)}' is not blocked.")
        with self._step():
            self._stepper.blocked.remove(move)

    def undo(self) -> None:
        if not self._past:
            raise PonderaError("there is nothing to undo.")
        self._restore(self._past.pop())

    def complete_phase(self) -> None:
        with self._step():
            self._stepper.complete_phase()

    def finish(self) -> Model:
        """Make the best edit until none is left, and return the network with its numbers."""
        with self._step():
            self._stepper.finish()
            return self.model()

    def model(self) -> Model:
        """Return the network as it stands, with its numbers."""
        if loose := self.undirected:
            raise PonderaError(f"{len(loose):,} links have no direction yet. Finish first.")
        return fit(self.graph(), self.data, prior=self._settings.prior)

    def describe(self, edit: Proposal | Edit | tuple[str, ...]) -> str:
        verb, source, target, other = self._edit(self._move(edit))
        if other is not None:
            return f"orient {source} -> {target} <- {other}"
        is_loose = verb == "remove" and self._settings.method == "pc"
        return f"{verb} {source} {'-' if is_loose else '->'} {target}"

    @contextmanager
    def _step(self) -> Iterator[None]:
        before = self._stepper.save(), set(self._stepper.blocked)
        try:
            yield
            self._stepper.move_on()
        except BaseException:
            self._restore(before)
            raise
        self._past.append(before)

    def _restore(self, saved: Any) -> None:
        self._stepper.restore(saved[0])
        self._stepper.blocked = saved[1]

    def _make(self, move: Move) -> None:
        if cause := self._stepper.misfit(move) or self._stepper.obstacle(move):
            raise PonderaError(f"cannot {self.describe(self._edit(move))}: {cause}.")
        self._stepper.apply(move)

    def _listed(self, only_allowed: bool, only_positive: bool) -> Iterator[Proposal]:
        for offer in self._stepper.offers():
            if only_positive and not offer.is_positive:
                return
            obstacle = self._stepper.obstacle(offer.move)
            if offer.move not in self._stepper.blocked and not (only_allowed and obstacle):
                yield self._proposal(offer, obstacle)

    def _proposal(self, offer: Offer, obstacle: str) -> Proposal:
        edit, gain, p, given = self._edit(offer.move), None, None, None
        if offer.given is not None:
            p, given = offer.value, tuple(self._names[known] for known in offer.given)
            motivation = f"given {{{', '.join(given)}}}, p = {probability(p)}"
        elif not (motivation := offer.reason):
            gain = offer.value + 0.0
            motivation = f"gain {gain:.2f}"
        text = self.describe(edit)
        return Proposal(edit, text, motivation, gain, p, given, offer.is_positive, obstacle)

    def _named(self, pairs: Iterable[tuple[int, int]]) -> list[tuple[str, str]]:
        return sorted((self._names[one], self._names[other]) for one, other in pairs)

    def _edit(self, move: Move) -> Edit:
        return Edit(move.verb, *(self._names[end] for end in move[1:] if end >= 0))

    def _move(self, edit: Any) -> Move:
        edit = edit.edit if isinstance(edit, Proposal) else edit
        if not isinstance(edit, tuple | list) or not edit:
            raise PonderaError(f"an edit reads ('add', 'A', 'B'), not {edit!r:.60}.")
        verb, *names = (part for part in edit if part is not None)
        if verb not in _VERBS:
            raise PonderaError(f"there is no edit {verb!r}. {remedy(verb, _VERBS)}")
        ends = [*map(self._stepper.constraints.number, names)]
        if not len(set(ends)) == len(ends) == 2 + (verb == "collide"):
            raise PonderaError(f"to {verb} takes {2 + (verb == 'collide')} different variables.")
        return self._stepper.usual(Move(verb, *ends))
