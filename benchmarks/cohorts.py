"""The HIV and hip models as a practised user would write each in NumPy, and HIV in heormodel.

Each takes its draws under the names that Pondera's example uses, and returns cost and effect as
(draw, strategy).
"""

import numpy as np

COUNTS = {"from_A": [1251, 350, 116, 17], "from_B": [731, 512, 15], "from_C": [1312, 437]}
CARE = {"medical": [1701, 1774, 6948], "community": [1055, 1278, 2059]}
WEIBULL = [0.3740968, -5.490935, -0.0367022, 0.768536, -1.344474]
MORTALITY = [0.00099, 0.0026, 0.0067, 0.0193, 0.0535, 0.1548]  # women, by decade from 35


def hiv_draws(n, seed):
    rng = np.random.default_rng(seed)
    draws = {name: rng.dirichlet(counts, n) for name, counts in COUNTS.items()}
    for kind, costs in CARE.items():
        draws |= {f"{kind}_{s}": rng.gamma(1, c, n) for s, c in zip("ABC", costs, strict=True)}
    return draws | {"relative_risk": rng.lognormal(np.log(0.509), 0.169737, n)}


def hiv(draws):
    (_, ab, ac, ad), (_, bc, bd), (_, cd) = (draws[name].T for name in COUNTS)
    care = [draws[f"medical_{s}"] + draws[f"community_{s}"] for s in "ABC"]

    def moves(risk):
        stays = 1 - risk * (ab + ac + ad), 1 - risk * (bc + bd), 1 - risk * cd
        return *stays, risk * ab, risk * ac, risk * bc

    usual, slowed = moves(1.0), moves(draws["relative_risk"])
    cost, effect = np.zeros((2, 2, len(ab)))
    for arm in range(2):
        a, b, c = 1.0, 0.0, 0.0
        for year in range(1, 21):
            both = arm and year <= 2
            aa, bb, cc, to_b, to_c, b_to_c = slowed if both else usual
            a, b, c = a * aa, a * to_b + b * bb, a * to_c + b * b_to_c + c * cc
            alive = a + b + c
            drugs = alive * (2278 + 2086.5 * both)
            cost[arm] += (a * care[0] + b * care[1] + c * care[2] + drugs) / 1.06**year
            effect[arm] += alive
    return cost.T, effect.T


def hip_draws(n, seed, covariance):
    rng = np.random.default_rng(seed)

    def beta(mean, se):
        size = mean * (1 - mean) / se**2 - 1
        return rng.beta(mean * size, (1 - mean) * size, n)

    return {
        "weibull": rng.multivariate_normal(WEIBULL, covariance, n, method="cholesky"),
        "primary_mortality": rng.beta(2, 98, n),
        "revision_mortality": rng.beta(2, 98, n),
        "rerevision_risk": rng.beta(4, 96, n),
        "revision_cost": rng.gamma((5294 / 1487) ** 2, 1487**2 / 5294, n),
        "utility_success": beta(0.85, 0.03),
        "utility_revision": beta(0.30, 0.03),
        "utility_revised": beta(0.75, 0.04),
    }


def hip(draws):
    b = draws["weibull"].T
    shape, scale = np.exp(b[0]), np.exp(b[1] + 60 * b[2] + np.array([[0], [1]]) * b[4])
    operation, again = draws["revision_mortality"], draws["rerevision_risk"]
    success, revision, revised = 1 - draws["primary_mortality"] + np.zeros((2, 1)), 0.0, 0.0
    cost = np.array([[394.0], [579.0]]) + np.zeros_like(success)
    effect, before = success * draws["utility_success"] / 1.015, 1.0
    for year in range(2, 61):
        now, dies = year**shape, MORTALITY[min((25 + year) // 10, 5)]
        fails = 1 - np.exp(scale * (before - now))
        success, revision, revised, before = (
            success * (1 - fails - dies),
            success * fails + revised * again,
            revision * (1 - operation - dies) + revised * (1 - again - dies),
            now,
        )
        cost += revision * draws["revision_cost"] / 1.06**year
        living = success * draws["utility_success"] + revised * draws["utility_revised"]
        effect += (living + revision * draws["utility_revision"]) / 1.015**year
    return cost.T, effect.T


def hiv_in_heormodel(draws, threads):
    import pandas as pd
    from heormodel.models import MarkovModel
    from heormodel.run import run_psa

    from pondera.economics.sampling import components

    arms = ["monotherapy", "combination"]
    model = MarkovModel(
        states=list("ABCD"),
        interventions=arms,
        transitions_and_rewards=_hiv_cohort,
        n_cycles=20,
        discount_rate=0,
        cycle_correction="none",
    )
    table = pd.DataFrame(components(draws)).rename_axis("iteration")
    outcomes = run_psa(model, table, n_jobs=threads, progress=False).outcomes
    return outcomes.costs_wide()[arms].to_numpy(), outcomes.effects_wide()[arms].to_numpy()


_ALIVE = np.outer(np.arange(21) > 0, [1.0, 1, 1, 0])
_DISCOUNTED = _ALIVE / 1.06 ** np.arange(21)[:, None]  # it has one rate, and the model two


def _hiv_cohort(values, arm):
    from heormodel.models import CohortSpec

    values, moves = values.to_dict(), np.eye(4)
    for row, (name, counts) in enumerate(COUNTS.items()):
        moves[row, row:] = [values[f"{name}[{at}]"] for at in range(len(counts))]
    care = [values[f"medical_{s}"] + values[f"community_{s}"] + 2278 for s in "ABC"]
    costs = np.tile([*care, 0], (21, 1))
    if arm == "combination":
        moves, usual = np.tile(moves, (20, 1, 1)), moves
        moves[:2] = np.eye(4) + values["relative_risk"] * (usual - np.eye(4))
        costs[:3] += 2086.5
    return CohortSpec(moves, costs * _DISCOUNTED, _ALIVE)
