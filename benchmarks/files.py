"""Model files: each reader and writer beside pyAgrum's, and what pyAgrum makes of our files."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyagrum as gum
from apart import cap_memory, timed_if_it_fits
from harness import agree, median_time
from tables import Ratios, Table, figure, in_proportion, ms, times

import pondera
from pondera.base.files import replacing
from pondera.model import Labelled, relations

NETWORKS = ("alarm", "munin", "diabetes")
SHARED = (".bif", ".net", ".xdsl", ".bifxml", ".uai")
OURS_ALONE = (".toml", ".pgmx", ".elv", ".dne")
READ_BACK = (".net", ".bifxml")  # in .xdsl and .uai, pyAgrum takes the parents in reverse
REPEATS = 7
TOLERANCE = 1e-5  # pyAgrum reads some formats in single precision


def files(run):
    """Reading and writing.

    `load` and `save` beside pyAgrum's, each side on its own file. Every table that we read back is
    compared with the one saved. Our `save` also waits until the file is safe on the disk, and
    pyAgrum's does not.
    """
    reading, writing = Ratios("reading", "pyAgrum"), Ratios("writing", "pyAgrum")
    alone = Table("with no peer", "reading, ms", "writing, ms")
    for network in run.networks(*NETWORKS):
        theirs = pondera.to_pyagrum(_numbered(network.model))
        for ending in (*SHARED, *OURS_ALONE):
            case, path = f"{network.name}{ending}", run.scratch / f"ours{ending}"
            loading, saving = _ours(network.model, path)
            if ending in SHARED:
                their_loading, their_saving = _theirs(theirs, path.with_stem("theirs"))
                reading.add(case, loading, their_loading)
                writing.add(case, saving, their_saving)
            else:
                alone.add(case, ms(loading), ms(saving))
    yield from (reading, writing, alone)
    waiting, _ = median_time(partial(_one_byte, run.scratch / "empty"), REPEATS)
    yield f"Putting one byte safely on this disk takes {figure(ms(waiting))} ms."
    yield from (reading.target("reading a model", 1), writing.target("writing a model", 1))
    yield from _growth(run.network("alarm").model, run.scratch)


def _ours(model, path):
    saving, _ = median_time(partial(pondera.save, model, path), REPEATS)
    loading, back = median_time(partial(pondera.load, path), REPEATS)
    names = back.nodes if path.suffix == ".uai" else model.nodes  # which it numbers
    agree([back.table(n) for n in names], [model.table(n) for n in model.nodes], 1e-12)
    return loading, saving


def _theirs(network, path):
    saving, _ = median_time(partial(gum.saveBN, network, str(path)), REPEATS)
    return median_time(partial(gum.loadBN, str(path)), REPEATS)[0], saving


def _one_byte(path):
    with replacing(path) as file:
        file.write(b"0")


def _numbered(model, copies=1):
    """Return copies of a network side by side, under names that every format can spell."""
    nodes = []
    for copy in range(copies):
        bare = {
            node.name: replace(
                node,
                name=f"n{copy}_{at}",
                domain=Labelled(f"s{k}" for k in range(len(node.states))),
            )
            for at, node in enumerate(model)
        }
        for name, node in bare.items():
            axes = [bare[member].axis for member in (*node.parents, name)]
            parents = tuple(axis.name for axis in axes[:-1])
            table = relations.Table(axes, model.table(name))
            nodes.append(replace(node, parents=parents, relation=table))
    return pondera.Model("copies", nodes)


def _growth(model, scratch):
    table, growths = Table("100 copies of alarm over 10", "reading", "writing"), {}
    sizes = [_numbered(model, copies) for copies in (10, 100)]
    for ending in (*SHARED, *OURS_ALONE):
        small, large = (_ours(one, scratch / f"copies{ending}") for one in sizes)
        reading, writing = large[0] / small[0], large[1] / small[1]
        table.add(ending, times(reading), times(writing))
        growths |= {f"reading {ending}": reading, f"writing {ending}": writing}
    yield from (table, in_proportion("a file ten times as large", growths))


def readback(run):
    """Read back by pyAgrum.

    pyAgrum reads each discrete model that has no expected answer, as we write it. Its posteriors or
    its expected utility must agree with ours to {TOLERANCE:g}.
    """
    cap_memory()
    unread, left_out = {}, 0
    for file in _without_answers(run.corpus):
        try:
            model = pondera.load(run.corpus / file)
            pondera.to_pyagrum(model)  # which refuses what pyAgrum cannot hold
            check = _read_back if all(n.role == "chance" for n in model) else _solve_back
            outcome = timed_if_it_fits(check, model, run.scratch)
        except pondera.PonderaError:
            outcome = None
        if outcome:
            unread[Path(file).name] = outcome[1]
        left_out += not outcome
    yield f"{len(unread)} models agree. {left_out} are left out, as one side cannot hold them."
    if failures := [f"`{name}` as {', '.join(forms)}" for name, forms in unread.items() if forms]:
        yield f"pyAgrum cannot read {'; '.join(failures)}."


def _without_answers(corpus):
    lines = (corpus.parent / "check" / "cases" / "imports.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    return sorted({c["file"] for c in cases} - {c["file"] for c in cases if "expect" in c})


def _read_back(model, scratch):
    """Compare posteriors given a finding, and return the forms that pyAgrum cannot read."""
    last = model.topological_order()[-1]
    state = max((prior := pondera.infer(model, {})[last]), key=prior.get)
    ours = pondera.infer(model, {last: state})
    networks = {"an object": (pondera.to_pyagrum(model), list(model.nodes))}
    networks |= {ending: _as_read(model, scratch / f"back{ending}") for ending in READ_BACK}
    for network, names in filter(None, networks.values()):
        places = _places(names, network)
        for place in places:  # a file keeps its rounded digits, which Pondera divides by their sum
            network.cpt(place).normalizeAsCPT()
        engine = gum.LazyPropagation(network)
        engine.setEvidence({places[names.index(last)]: model[last].index(state)})
        theirs = [engine.posterior(place).tolist() for place in places]
        agree([list(ours[name].values()) for name in names], theirs, TOLERANCE)
    return [form for form, network in networks.items() if not network]


def _solve_back(model, scratch):
    """Do as `_read_back`, for the expected utility of a diagram."""
    ours = pondera.solve(model).utility
    pondera.save(model, path := scratch / "back.bifxml")
    diagrams = pondera.to_pyagrum(model), gum.loadID(str(path))
    solvers = [gum.ShaferShenoyLIMIDInference(diagram) for diagram in diagrams]
    decisions = filter(diagrams[1].isDecisionNode, diagrams[1].topologicalOrder())
    order = [diagrams[1].variable(at).name() for at in decisions]
    solvers[1].addNoForgettingAssumption(order)  # which the format implies, and pyAgrum does not
    for solver in solvers:
        solver.makeInference()
        agree([ours], [solver.MEU()["mean"]], TOLERANCE * max(1, abs(ours)))
    return []


def _as_read(model, path):
    """Return pyAgrum's network, and our names in the order of the file."""
    pondera.save(model, path)
    try:
        return gum.loadBN(str(path)), list(pondera.load(path).nodes)
    except gum.GumException:
        return None


def _places(names, network):
    """Return pyAgrum's number for each node: by name, or else by its place in the file."""
    if set(names) == network.names():
        return [network.idFromName(name) for name in names]
    return sorted(network.nodes())
