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
        self.network = network
        self.restart()
        if target:
            self.engine.addTarget(target)

    def restart(self):
        self.engine, self.observed = gum.LazyPropagation(self.network), set()

    def marginals(self, evidence, names):
        if self.observed == evidence.keys():
            self.engine.updateEvidence(evidence)
        else:
            self.engine.setEvidence(evidence)
            self.observed = set(evidence)
        self.engine.makeInference()
        return [self.engine.posterior(name) for name in names]

    def predict(self, frame, target):
        rows = frame.iter_rows(named=True)
        return np.array([self.marginals(row, [target])[0].toarray() for row in rows])


class Circuit:
    """Compiled Knowledge's program for one target. Compiling it is not timed."""

    def __init__(self, model, target):
        from ck.pgm import PGM
        from ck.pgm_circuit.target_marginals_program import TargetMarginalsProgram
        from ck.pgm_compiler import NamedPGMCompiler

        pgm = PGM()
        variables = {node.name: pgm.new_rv(node.name, node.states) for node in model}
        for node in model:
            factor = pgm.new_factor(*(variables[name] for name in (node.name, *node.parents)))
            function = factor.set_dense()
            for at, value in np.ndenumerate(np.moveaxis(model.table(node.name), -1, 0)):
                function[at] = value
        # Its default compiler gives this alarm network a total probability of 0.
        self.program = TargetMarginalsProgram(NamedPGMCompiler.FE_MIN_FILL(pgm), variables[target])
        self.indicators = {
            name: dict(zip(variable.states, variable, strict=True))
            for name, variable in variables.items()
        }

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
