"""Random networks too large to enumerate, and NumPy's answers for them."""

import numpy as np

import pondera


def dense_network(seed, nodes=22, parents=4, sizes=(2, 3, 4, 6), zeros=0.3):
    rng, model = np.random.default_rng(seed), pondera.Model()
    for at in range(nodes):
        above = [f"n{p}" for p in rng.choice(at, min(at, parents), replace=False)]
        shape = [*(len(model[p].states) for p in above), int(rng.choice(sizes))]
        table = rng.random(shape) * (rng.random(shape) > zeros)
        table[..., 0] += 0.01
        states = [f"s{state}" for state in range(shape[-1])]
        model.add_chance(
            f"n{at}", states, parents=above, table=table / table.sum(-1, keepdims=True)
        )
    return model


def by_einsum(model, evidence, target):
    """Return P(target, evidence) from NumPy's own contraction of every table."""
    index = {name: at for at, name in enumerate(model.nodes)}
    operands = []
    for node in model:
        seen = [evidence.get(node.name, state) == state for state in node.states]
        operands += [model.table(node.name) * seen, [index[n] for n in (*node.parents, node.name)]]
    return np.einsum(*operands, [index[target]], optimize=("greedy", 10**8))
