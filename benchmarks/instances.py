"""Ten times the instances should take about ten times as long."""

from functools import partial

from harness import repeated, timed
from tables import Table, in_proportion, ms, times

import pondera
from pondera.engine import planner

COUNT = 200


def month(*, is_decided, sees="Test"):
    """One month of a pig's life, after Lauritzen and Nilsson (2001)."""
    cls = pondera.Model("Month")
    cls.add_chance("Health", {"healthy": 0.9, "ill": 0.1})
    cls.add_chance("Test", ["neg", "pos"], parents="Health", table=[[0.9, 0.1], [0.2, 0.8]])
    if is_decided:
        cls.add_decision("Treat", ["no", "yes"], parents=sees)
        cls.add_utility("Cost", parents=["Health", "Treat"], table=[[0, -100], [-300, -400]])
    else:
        cls.add_chance("Treat", ["no", "yes"], parents="Test", table=[[0.9, 0.1], [0.1, 0.9]])
    course = [[[0.8, 0.2], [0.9, 0.1]], [[0.1, 0.9], [0.5, 0.5]]]
    cls.add_chance("Next", ["healthy", "ill"], parents=["Health", "Treat"], table=course)
    cls.set_interface(inputs="Health", outputs="Next")
    return cls


def chain(count, kind="bayesian-network", sees="Test"):
    model, cls = pondera.Model(kind=kind), month(is_decided=kind != "bayesian-network", sees=sees)
    for at in range(count):
        model.add_instance(f"M{at}", cls, bind={"Health": f"M{at - 1}.Next"} if at else {})
    return model


def editing(count):
    model = chain(count)
    cls = model.classes["Month"].copy()
    cls.set_table("Test", [[0.8, 0.2], [0.3, 0.7]])
    return partial(model.set_class, cls)


def inferring(count):
    findings = {f"M{at}.Test": "pos" if at % 3 else "neg" for at in range(count)}
    return partial(pondera.infer, chain(count), findings)


def imposing(count):
    policies = {f"M{at}.Treat": {"neg": "no", "pos": "yes"} for at in range(count)}
    return partial(pondera.solve, chain(count, "influence-diagram"), policies=policies)


JOBS = {
    "building": lambda count: partial(chain, count),
    "editing the class": editing,
    "all posteriors, a finding in each": inferring,
    "solving with imposed policies": imposing,
    "solving as a LIMID": lambda count: partial(pondera.solve, chain(count, "limid")),
    "the same, seeing the state": lambda n: partial(pondera.solve, chain(n, "limid", "Health")),
}


def on_a_fresh_model(job, count):
    work = job(count)
    planner.plan.cache_clear()
    return timed(work)


def instances(run):
    """Ten times the instances.

    A chain of instances of one class, a month of a pig's life. Planning is included.
    """
    table = Table("job", f"{COUNT} instances, ms", f"{10 * COUNT:,}, ms", "as long")
    growths = {}
    for name, job in JOBS.items():
        few, many = (repeated(partial(on_a_fresh_model, job, n), 3)[0] for n in (COUNT, 10 * COUNT))
        growths[name] = many / few
        table.add(name, ms(few), ms(many), times(many / few))
    yield table
    yield in_proportion("ten times the instances", growths)
