"""The other programs, each used in the fastest way that its public interface offers."""

import numpy as np
import pyagrum as gum


def agrum_network(model):
    """Build the network from our numbers: pyAgrum's reader rounds them, and fails on `child`."""
    network = gum.BayesNet()
    for node in model:
        network.add(gum.LabelizedVariable(node.name, "", list(node.states)))
    for node in model:
        for parent in reversed(node.parents):
            network.addArc(parent, node.name)
        network.cpt(node.name).fillWith(model.table(node.name).ravel().tolist())
    return network


class Agrum:
    """One engine for all queries, so that it keeps whatever it can between them."""

    def __init__(self, network, target=None):
        self.network, self.engine, self.observed = network, gum.LazyPropagation(network), set()
        self.names = [network.variable(at).name() for at in sorted(network.nodes())]
        if target:
            self.engine.addTarget(target)

    def marginals(self, evidence, names):
        if self.observed == evidence.keys():
            self.engine.updateEvidence(evidence)
        else:
            self.engine.setEvidence(evidence)
            self.observed = set(evidence)
        self.engine.makeInference()
        return [self.engine.posterior(name) for name in names]

    def all_marginals(self, evidence):
        return self.marginals(evidence, self.names)

    def as_arrays(self, marginals):
        return [tensor.toarray() for tensor in marginals]

    def predict(self, frame, target):
        rows = frame.iter_rows(named=True)
        return np.array([self.marginals(row, [target])[0].toarray() for row in rows])


def _circuit(model):
    """Return Compiled Knowledge's circuit, its variables, and their indicators by state."""
    from ck.pgm import PGM
    from ck.pgm_compiler import NamedPGMCompiler

    pgm = PGM()
    variables = {node.name: pgm.new_rv(node.name, node.states) for node in model}
    for node in model:
        factor = pgm.new_factor(*(variables[name] for name in (node.name, *node.parents)))
        factor.set_dense().set_iter(np.moveaxis(model.table(node.name), -1, 0).ravel().tolist())
    indicators = {name: dict(zip(v.states, v, strict=True)) for name, v in variables.items()}
    # Its default compiler gives the alarm network a total probability of 0.
    return NamedPGMCompiler.FE_MIN_FILL(pgm), variables, indicators


class AllMarginals:
    """Compiled Knowledge's program for every node."""

    def __init__(self, model):
        from ck.pgm_circuit.marginals_program import MarginalsProgram

        circuit, _, self.indicators = _circuit(model)
        self.program = MarginalsProgram(circuit)

    def all_marginals(self, evidence):
        self.program.set_condition(*[self.indicators[n][state] for n, state in evidence.items()])
        self.program.compute()
        return self.program.result_marginals

    def as_arrays(self, marginals):
        return [view.copy() for view in marginals]  # which the next query overwrites


class OneTarget:
    """Compiled Knowledge's program for one node."""

    def __init__(self, model, target):
        from ck.pgm_circuit.target_marginals_program import TargetMarginalsProgram

        circuit, variables, self.indicators = _circuit(model)
        self.program = TargetMarginalsProgram(circuit, variables[target])

    def predict(self, frame):
        columns = [self.indicators[name] for name in frame.columns]
        masses = []
        for row in frame.iter_rows():
            self.program.set_condition(*map(dict.__getitem__, columns, row))
            masses.append(np.array(self.program.compute()))
        return np.array(masses) / np.sum(masses, axis=1, keepdims=True)


def bnesian_network(model, cases):
    """PyBNesian takes no tables, so it gets the same graph and fits them to our cases."""
    import pyarrow as pa
    import pybnesian

    columns = {
        node.name: pa.DictionaryArray.from_arrays(
            cases[node.name].to_physical().to_numpy().astype(np.int8), pa.array(node.states)
        )
        for node in model
    }
    links = [(link.source, link.target) for link in model.links]
    network = pybnesian.DiscreteBN(list(model.nodes), links)
    network.fit(pa.record_batch(columns))
    return network


def agrum_diagram(model):
    diagram = gum.InfluenceDiagram()
    adders = {
        "chance": diagram.addChanceNode,
        "decision": diagram.addDecisionNode,
        "utility": diagram.addUtilityNode,
    }
    for node in model:
        adders[node.role](gum.LabelizedVariable(node.name, "", list(node.states) or ["value"]))
    for node in model:
        for parent in reversed(node.parents):
            diagram.addArc(parent, node.name)
        if node.role != "decision":
            tensor = diagram.cpt(node.name) if node.states else diagram.utility(node.name)
            tensor.fillWith(model.table(node.name).ravel().tolist())
    return diagram


def agrum_utility(diagram, decisions):
    engine = gum.ShaferShenoyLIMIDInference(diagram)
    engine.addNoForgettingAssumption(decisions)
    engine.makeInference()
    return engine.MEU()["mean"]
