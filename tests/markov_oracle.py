"""Seeded random Markov models, each also as plain functions whose histories can be listed."""

from dataclasses import dataclass, field
from itertools import product
from math import exp, prod
from random import Random

import pondera
from pondera import Delta, Function, Hazard, Product, Shift, Sum, Tree

STATES = ("a", "b")
BASE = {"p": 0.6, "price": 3.0, "start": 1.0}


@dataclass
class Spec:
    """By (variable, slice or None): its parents, and a function of their values."""

    model: pondera.Model
    rules: dict = field(default_factory=dict)
    sides: dict = field(default_factory=dict)  # of the variables that count
    free: list = field(default_factory=list)

    def rule(self, variable, time):
        """Return the parents and the function of one variable in one slice, if it is there."""
        if time is None:
            return self.rules.get((variable, None))
        slices = [s for v, s in self.rules if v == variable and s is not None and s <= time]
        if not slices:
            return None
        parents, function = self.rules[variable, max(slices)]
        return [(v, None if s is None else s + time - max(slices)) for v, s in parents], function

    def histories(self, strategy, values):
        """Return every history, with its probability."""
        times = [None, *range(self.model.timing.horizon + 1)]
        waiting = [(v, t) for t in times for v in dict.fromkeys(v for v, _ in self.rules)]
        waiting = [key for key in waiting if self.rule(*key)]
        worlds = [({}, 1.0)]
        while waiting:
            key = next(k for k in waiting if not set(self.rule(*k)[0]) & set(waiting))
            waiting.remove(key)
            parents, function = self.rule(*key)
            grown = []
            for world, mass in worlds:
                given = tuple(world[parent] for parent in parents)
                found = (
                    strategy(key[0], world) if function is None else function(given, key[1], values)
                )
                chances = found if isinstance(found, dict) else {found: 1.0}
                grown += [({**world, key: v}, mass * p) for v, p in chances.items() if p]
            worlds = grown
        return worlds

    def weighed(self, strategy, evidence, values=BASE):
        def weight(world):
            found = {name(*key): value for key, value in world.items()}
            return prod(
                f[found[n]] if isinstance(f, dict) else f == found[n] for n, f in evidence.items()
            )

        worlds = [(world, m * weight(world)) for world, m in self.histories(strategy, values)]
        total = sum(mass for _, mass in worlds)
        return [(world, mass / total) for world, mass in worlds if mass]

    def outcome(self, strategy, evidence, values=BASE):
        """Return the expected cost and effect."""
        last, counting = self.model.timing.horizon, self.model.timing.counting
        totals = {"cost": 0.0, "effect": 0.0}
        for world, mass in self.weighed(strategy, evidence, values):
            for (variable, time), value in world.items():
                if side := self.sides.get(variable):
                    if time is not None:
                        ends, starts = time > 0, time < last
                        value *= {"end": ends, "start": starts, "half": (ends + starts) / 2}[
                            counting
                        ]
                        value /= (1 + self.model.criteria[side].discount) ** (time / 2)
                    totals[side] += mass * value
        return totals["cost"], totals["effect"]

    def strategies(self):
        """Yield every way to choose, as a function of the decision and the history so far."""
        seen = {d: [p for p in self.rules[d, None][0] if p[0] not in self.free] for d in self.free}
        rows = [(d, states) for d in self.free for states in product(STATES, repeat=len(seen[d]))]
        for options in product(STATES, repeat=len(rows)):
            table = dict(zip(rows, options, strict=True))
            yield lambda d, world, table=table: table[d, tuple(world[key] for key in seen[d])]


def name(variable, time):
    return variable if time is None else f"{variable} [{time}]"


def random_spec(seed):
    """Cycles are half a year. C is a clock, and S a decision with a policy in each slice."""
    rng = Random(seed)
    sides = [pondera.Criterion(s, s, discount=rng.choice([0, 0.1])) for s in ("cost", "effect")]
    spec = Spec(pondera.Model(kind="mid", criteria=sides))
    counting = rng.choice(["end", "start", "half"])
    spec.model.set_timing(horizon=rng.choice([2, 3]), cycle="0.5 years", counting=counting)
    for parameter, value in BASE.items():
        spec.model.set_parameter(parameter, value)
    _add(spec, ("C", 0), [], "numeric", Function("start"), lambda _, t, v: v["start"])
    _chance(rng, spec, ("G", None), [])
    _chance(rng, spec, ("X", 0), _some(rng, [("G", None)]))
    _decision(spec, "D", rng.choice([[], [], [("G", None)], [("X", 0)]]))
    known = [("G", None), ("D", None), ("X", 0)]
    if rng.random() < 0.5:
        _chance(rng, spec, ("S", 0), _some(rng, [("X", 0), ("D", None)]), role="decision")
        known.append(("S", 0))
    first = rng.choice([0, 1])
    _chance(rng, spec, ("Y", first), _some(rng, known))
    _chance(rng, spec, ("X", 1), [("X", 0), *_some(rng, [*known[:2], *known[3:], ("Y", first)])])
    _clock(rng, spec)
    if rng.random() < 0.3:
        _chance(rng, spec, ("X", 2), [("X", rng.choice([0, 1])), ("D", None)])
    if ("S", 0) not in known and not spec.rules["D", None][0] and rng.random() < 0.5:
        _decision(spec, "E", [("D", None), ("X", 1)])
        known.append(("E", None))
    _utilities(rng, spec, known, first)
    return spec


def _some(rng, keys):
    return rng.sample(keys, rng.randint(0, min(2, len(keys))))


def _add(spec, key, parents, role, relation, function, **more):
    names, model = [name(*parent) for parent in parents], spec.model
    if role == "decision":
        model.add_decision(name(*key), STATES, parents=names)
        model.set_relation(name(*key), relation)
    elif role == "chance":
        model.add_chance(name(*key), STATES, parents=names, relation=relation)
    else:
        getattr(model, f"add_{role}")(name(*key), parents=names, relation=relation, **more)
    spec.rules[key] = parents, function


def _decision(spec, variable, parents):
    _add(spec, (variable, None), parents, "decision", None, None)
    spec.free.append(variable)


def _rows(rng, parents, cells):
    """Return a random table as a leaf, and as a function of the parents' states."""
    rows = {states: rng.choice(cells) for states in product(STATES, repeat=len(parents))}
    leaf = Tree.table([name(*parent) for parent in parents], {k: row[0] for k, row in rows.items()})
    return leaf, lambda states, values: rows[tuple(states)][1](values)


_CHANCES = [
    ([1, 0], lambda v: 1.0),
    ([0.25, 0.75], lambda v: 0.25),
    ([0.1, 0.9], lambda v: 0.1),
    (["p", "rest"], lambda v: v["p"]),
    (["p * p", "1 - p ** 2"], lambda v: v["p"] ** 2),
]
_AMOUNTS = [(0, lambda v: 0), (2, lambda v: 2), (-5, lambda v: -5), ("price", lambda v: v["price"])]


def _chance(rng, spec, key, parents, role="chance"):
    leaf, first = _rows(rng, parents, _CHANCES[key[0] == "G" :])
    form = rng.choice(["table", "tree", "hazard", "cell"]) if key[1] is not None else "table"
    relation, chance = leaf, lambda given, t, v: first(given, v)
    if form == "tree":
        other, second = _rows(rng, parents, _CHANCES)
        relation = Tree("C [0]", {"(-inf, 1.5)": leaf, "[1.5, inf)": other})
        chance = lambda given, t, v: (first if given[-1] < 1.5 else second)(given[:-1], v)  # noqa: E731
    elif form == "hazard":
        relation = Hazard("p / (1 + {C [0]})", "1 + p", event="a")

        def chance(given, t, v):
            rate, shape = v["p"] / (1 + given[-1]), 1 + v["p"]
            return 1 - exp(rate * ((t - 1) ** shape - t**shape)) if t else 0.0
    elif form == "cell":
        relation = Tree("C [0]", {"[0, inf)": ["p / (1 + {C [0]})", "rest"]})
        chance = lambda given, t, v: v["p"] / (1 + given[-1])  # noqa: E731
    parents = parents if form == "table" else [*parents, ("C", 0)]

    def function(given, time, values):
        return {"a": chance(given, time, values), "b": 1 - chance(given, time, values)}

    _add(spec, key, parents, role, relation, function)


def _clock(rng, spec):
    if rng.random() < 0.5:
        _add(spec, ("C", 1), [("C", 0)], "numeric", Shift(), lambda given, t, v: given[0] + 0.5)
        return
    relation = Tree("X [1]", {"a": Shift(), "b": Delta(0)})

    def function(given, time, values):
        return given[0] + 0.5 if given[1] == "a" else 0.0

    _add(spec, ("C", 1), [("C", 0), ("X", 1)], "numeric", relation, function)


def _utilities(rng, spec, known, first):
    def table(key, parents):
        leaf, amount = _rows(rng, parents, _AMOUNTS)
        side = spec.sides[key[0]] = rng.choice(["cost", "effect"])
        _add(
            spec,
            key,
            parents,
            "utility",
            leaf,
            lambda given, t, v: amount(given, v),
            criterion=side,
        )

    table(("U", 0), [("X", 0), *_some(rng, [key for key in known if key != ("X", 0)])])
    table(("V", 1), [("X", 0), ("X", 1), *_some(rng, [("Y", first)])])
    table(("Once", None), [("D", None), *_some(rng, [("X", 1), *known[3:]])])
    table(("W", 0), [known[-1]])
    form, side = rng.choice(["plain", "sum", "product", "function"]), rng.choice(["cost", "effect"])
    operands = [("U", 0), ("W", 0)]
    if form == "sum":
        _add(spec, ("T", 0), operands, "utility", Sum(), lambda given, t, v: 0)
    elif form != "plain":
        del spec.sides["U"], spec.sides["W"]
        spec.sides["T"] = side
        relation, parents = Product(), operands
        if form == "function":
            relation, parents = Function("{U [0]} * {W [0]} * {C [0]}"), [*operands, ("C", 0)]
        _add(spec, ("T", 0), parents, "utility", relation, lambda g, t, v: prod(g), criterion=side)


def random_evidence(spec, seed):
    """Return possible findings on nodes that no free decision affects."""
    rng, below = Random(seed), {(d, None) for d in spec.free}
    world, _ = rng.choice(spec.histories(lambda *_: "a", BASE))
    for key in world:
        if below & set(spec.rule(*key)[0]):
            below.add(key)
    keys = [key for key, value in world.items() if key not in below and value in STATES]
    soft = {"a": 0.8, "b": 0.3}
    return {name(*k): soft if rng.random() < 0.3 else world[k] for k in keys if rng.random() < 0.25}
