"""Small decision problems as plain data, and their answers from the definitions alone.

All arithmetic is in fractions, so that a tie is a tie. An outcome is (cost, effect); a problem
with a plain utility has only effect.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod

ABSENT = None


class Undefined(Exception):
    """A decision's options, or whether it exists, depend on something that it cannot know."""


@dataclass
class Problem:
    """Variables in topological order, then utilities likewise."""

    kind: str
    states: dict = field(default_factory=dict)
    parents: dict = field(default_factory=dict)
    decisions: list = field(default_factory=list)
    weights: dict = field(default_factory=dict)  # by chance node, parents' states and own state
    payoffs: dict = field(default_factory=dict)  # by utility: a table, "sum" or "product"
    costs: set = field(default_factory=set)  # the utilities whose criterion is cost
    allows: dict = field(default_factory=dict)  # by link and state of its source
    reveals: dict = field(default_factory=dict)  # by link
    always_observed: set = field(default_factory=set)
    findings: dict = field(default_factory=dict)
    imposed: dict = field(default_factory=dict)

    def ancestors(self, node):
        return set(self.parents[node]).union(*map(self.ancestors, self.parents[node]))

    def scenario(self, node, world):
        return tuple(world[parent] for parent in self.parents[node])

    def scenarios(self, node):
        return list(product(*(self.states[parent] for parent in self.parents[node])))

    def allowed(self, node, world):
        """Return the states that the parents in `world` leave. An absent one restricts nothing."""
        limits = [self.allows.get((p, node), {}).get(world.get(p)) for p in self.parents[node]]
        return [s for s in self.states[node] if all(to is None or s in to for to in limits)]

    def distribution(self, node, world):
        if ABSENT in self.scenario(node, world):
            return {ABSENT: 1}
        row = self.weights[node][self.scenario(node, world)]
        left = {state: row[state] for state in self.allowed(node, world) if row[state]}
        return {state: Fraction(w, sum(left.values())) for state, w in left.items()} or {ABSENT: 1}

    def is_ready(self, node, known):
        return all(above in known for above in self.ancestors(node) if above in self.decisions)

    def worlds(self, known):
        """Return each state of the ready chance nodes that agrees with `known`, and its mass."""
        worlds = [(known, Fraction(1))]
        for node in self.weights:
            if self.is_ready(node, known):
                worlds = [
                    ({**world, node: state}, mass * chance)
                    for world, mass in worlds
                    for state, chance in self.distribution(node, world).items()
                    if known.get(node, state) == state
                ]
        return worlds

    def mass(self, known):
        return sum(mass for _, mass in self.worlds(known))

    def value(self, utility, world):
        """What is absent adds 0, and so makes any product of it add 0."""
        payoff = self.payoffs[utility]
        if isinstance(payoff, dict):
            return payoff.get(self.scenario(utility, world), 0)
        operands = [self.value(operand, world) for operand in self.parents[utility]]
        return sum(operands) if payoff == "sum" else prod(operands)

    def terms(self, utilities=None):
        if utilities is None:
            operands = {operand for name in self.payoffs for operand in self.parents[name]}
            utilities = [name for name in self.payoffs if name not in operands]
        for name in utilities:
            yield from self.terms(self.parents[name]) if self.payoffs[name] == "sum" else [name]

    def outcome(self, worlds):
        """Return the worlds' part of the expected cost and effect, given the findings."""
        totals = {True: 0, False: 0}
        for (world, mass), term in product(worlds, self.terms()):
            totals[term in self.costs] += mass * self.value(term, world)
        given = self.mass(self.findings)
        return totals[True] / given, totals[False] / given

    def options(self, decision, known):
        imposed = self.imposed.get(decision)
        return [option for option in self.allowed(decision, known) if imposed in (None, option)]


def total(outcomes):
    return tuple(map(sum, zip((0, 0), *outcomes, strict=True)))


def undominated(outcomes):
    kept = []
    for cost, effect in sorted(set(outcomes), key=lambda outcome: (outcome[0], -outcome[1])):
        if not kept or effect > kept[-1][1]:
            kept.append((cost, effect))
    return kept


def all_outcomes(problem):
    """Return the outcome of every strategy that no other beats on both counts, cheapest first."""
    if problem.kind == "limid":
        return undominated(limid_outcomes(problem).values())
    return _unfolded(problem, problem.findings, {})


def best_value(problem, wtp=1):
    return max(wtp * effect - cost for cost, effect in all_outcomes(problem))


def frontier(outcomes):
    """Return those of `undominated` outcomes that alone are best at some price, and the cuts."""
    kept, cuts = [outcomes[0]], []
    while dearer := [outcome for outcome in outcomes if outcome > kept[-1]]:
        cost, effect = kept[-1]
        ratios = {(c, e): (c - cost) / (e - effect) for c, e in dearer}
        cuts.append(min(ratios.values()))
        kept.append(max(outcome for outcome in ratios if ratios[outcome] == cuts[-1]))
    return kept, cuts


# Models that never forget: the tree of all that can be observed and decided, in every order.


def _unfolded(problem, known, memo):
    key = frozenset(known.items())
    if key not in memo:
        memo[key] = undominated(_moves(problem, known, memo))
    return memo[key]


def _moves(problem, known, memo):
    ready = [n for n in problem.states if n not in known and problem.is_ready(n, known)]
    decisions = [node for node in ready if node in problem.decisions]
    for node in ready:
        if node not in decisions and _is_seen(problem, node, known, decisions):
            sums = [(0, 0)]
            for state in dict.fromkeys(world[node] for world, _ in problem.worlds(known)):
                later = _unfolded(problem, {**known, node: state}, memo)
                sums = undominated(map(total, product(sums, later)))
            return sums
    for decision in decisions:
        if _is_absent(problem, decision, known):
            return _unfolded(problem, {**known, decision: ABSENT}, memo)
    if not decisions:
        return [problem.outcome(problem.worlds(known))]
    return [
        outcome
        for decision in decisions
        for option in _offered(problem, decision, known)
        for outcome in _unfolded(problem, {**known, decision: option}, memo)
    ]


def _is_seen(problem, node, known, decisions):
    if problem.kind == "influence-diagram":
        return any(node in problem.parents[decision] for decision in decisions)
    revealing = (known.get(p) in problem.reveals.get((p, node), ()) for p in problem.parents[node])
    return node in problem.always_observed or any(revealing)


def _is_absent(problem, node, known):
    """Say whether what is known shows, with no weighing of chances, that the node is absent."""
    if node in known:
        return known[node] is ABSENT
    if node in problem.weights and set(problem.parents[node]) <= known.keys():
        return ABSENT in problem.distribution(node, known)
    gone = [_is_absent(problem, parent, known) for parent in problem.parents[node]]
    is_orphan = any(gone) and (all(gone) or node not in problem.decisions)
    return is_orphan or not problem.allowed(node, known)


def _offered(problem, decision, known):
    for world, _ in problem.worlds(known):
        is_orphan = set(problem.scenario(decision, world)) == {ABSENT}
        if is_orphan or problem.allowed(decision, world) != problem.allowed(decision, known):
            raise Undefined(decision)
    if not (options := problem.options(decision, known)):
        raise Undefined(decision)  # its imposed option is forbidden
    return options


# LIMIDs: a strategy is a policy for each decision, and a policy an option for each scenario.


def limid_outcomes(problem):
    """Return the outcome of every strategy."""
    decisions, plays = problem.decisions, defaultdict(list)
    for options in product(*(problem.options(decision, {}) for decision in decisions)):
        made = dict(zip(decisions, options, strict=True))
        for world, mass in problem.worlds(problem.findings | made):
            rows = tuple(problem.scenarios(d).index(problem.scenario(d, world)) for d in decisions)
            plays[rows, options].append((world, mass))
    parts = {play: problem.outcome(worlds) for play, worlds in plays.items()}
    policies = [
        product(problem.options(d, {}), repeat=len(problem.scenarios(d))) for d in decisions
    ]
    return {
        strategy: total(
            part
            for (rows, options), part in parts.items()
            if tuple(map(tuple.__getitem__, strategy, rows)) == options
        )
        for strategy in product(*policies)
    }
