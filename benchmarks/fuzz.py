"""Feed one of our parsers damaged input. Only `PonderaError` may come out, and soon.

Seeds are the bundled examples in that format, and any small files in the folders given. The target
"seeds" takes only the native files in seeds/, which have cohorts, potentials and statements.
Each new fault is cut down and saved. Exits with 1 if there is any.
"""

import argparse
import random
import re
import resource
import signal
import sys
import time
import traceback
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from xml.parsers.expat import ExpatError, ParserCreate

import pondera
from pondera.examples import names, short_text
from pondera.formats import cases
from pondera.formats.saving import encoded
from pondera.loading import decoded
from pondera.model.expressions.operations import FUNCTIONS
from pondera.model.expressions.signatures import SIGNATURES

LARGEST_SEED, SECONDS_EACH, MEMORY = 16_000, 5, 6 * 2**30
WRITTEN = sorted((Path(__file__).parent / "seeds").glob("*.toml"))
BESIDE = {"life.csv": b"age,women,price\n0,0.001,900\n61,0.01,950\n62,0.02,990\n110,0.5,990\n"}
EVIDENCE = (".evi", ".evid")
TOKEN = re.compile(rb'[\w.]+|"[^"\n]*"|\s+|.', re.DOTALL)
AWKWARD = [
    *b'0 1 -1 2 0.5 -0.0 1e308 1e999 1e-320 nan inf -inf 99999999999 ( ) { } [ ] ; , = | "'.split(),
    *b'"" # * ? < > </ & \\ // /* % true _ \x00 \xff \xc3\xa9 \xc2\xb2 \xd9\xa3 &#0; &#10;'.split(),
    *(b"", b" ", b"\n", b"\r", b"9" * 5000, b"(" * 3000, b"a" * 20_000),
]
EXPRESSIONS = [
    *(f"{name}({', '.join(['A', 'p'][: f.arity])})" for name, f in FUNCTIONS.items()),
    *(signature.written(law).replace("...", "B") for law, signature in SIGNATURES.items()),
    "truncate(Normal(2 * A - {B}, sd=p), low=0, high=inf) if C == 'no' else max(0, Poisson(A))",
    "if(not A > 1 and true || !B, state(Cauchy(A, 1)), Distribution(1, v[1], $p))",
    "'yes' if NoisyOR(A >= 1, 0.2, true, p) else C",
    "-2 ** position(C) % 3 / (1 + exp(Uniform(0, B)))",
]


class Hang(BaseException):
    pass


def read_model(suffix, data):
    model = decoded(data, Path(f"fuzzed{suffix}"), BESIDE.get)
    model.problems()
    require_kept(model)
    encoded(model, Path(f"again{suffix}"))


def require_kept(model):
    text, _ = encoded(model, Path("again.toml"))
    try:
        assert decoded(text, Path("again.toml")) == model
    except pondera.PonderaError as error:
        raise AssertionError("a saved model does not open") from error


def read_cases(suffix, data):
    model = with_a_case()
    cases.add_cases(model, data, Path(f"fuzzed{suffix}"))
    cases.encoded_cases(model, suffix)


def with_a_case():
    model = pondera.example("asia")
    model.set_case("one", {"xray": "yes", "smoke": "no"})
    return model


def read_expression(data):
    model = pondera.Model()
    model.set_parameter("p", 0.5)
    model.set_parameter("v", [1, 2])
    model.add_chance("A", pondera.Numbered([0, 1, 3]), relation=pondera.Uniform())
    model.add_chance("B", pondera.Intervals([0, 1, float("inf")]), relation=pondera.Uniform())
    model.add_chance("C", ["no", "yes"], relation=pondera.Uniform())
    for node in "ABC":
        with suppress(pondera.PonderaError):
            relation = data.decode(errors="replace")
            model.add_chance(f"{node}2", model[node].domain, parents=[*"ABC"], relation=relation)
    model.problems()
    require_kept(model)


def seeds(target, folders):
    if target == "expression":
        return [re.sub(r"\b(mean|[abnr]|low|shape)\b(?!=)", "A", e).encode() for e in EXPRESSIONS]
    written = [path.read_bytes() for path in WRITTEN]
    if target == "seeds":
        for data in written:  # or every change to it would be refused for the same cause
            read_model(".toml", data)
        return written
    found = [path.read_bytes() for folder in folders for path in sorted(folder.rglob(f"*{target}"))]
    if target in EVIDENCE:
        return [*found, cases.encoded_cases(with_a_case(), target)]
    if target == ".toml":
        found += [*written, *(text.encode() for text in map(short_text, names()) if text)]
    for name in names():
        with suppress(pondera.PonderaError):
            found.append(encoded(pondera.example(name), Path(f"seed{target}"))[0])
    return [data for data in found if 0 < len(data) <= LARGEST_SEED]


def mutated(data, others, rng):
    """Change a few tokens or lines. Most changes keep the syntax, to reach what is behind."""
    for _ in range(rng.choice([1, 1, 1, 2, 3, 6])):
        split = TOKEN.findall if rng.random() < 0.7 else partial(bytes.splitlines, keepends=True)
        parts, theirs = split(data) or [b""], split(rng.choice(others))
        at = rng.randrange(len(parts))
        end = at + rng.choice([1, 1, 1, 2, 5, 20])
        alike = [p for p in rng.choices(parts + theirs, k=40) if kind(p) == kind(parts[at])]
        match rng.choice(["alike"] * 4 + ["awkward"] * 2 + ["drop", "repeat", "splice", "move"]):
            case "alike":
                parts[at : at + 1] = alike[:1]
            case "awkward":
                parts[at : at + rng.randrange(2)] = [rng.choice(AWKWARD)]
            case "drop":
                del parts[at : end if rng.random() < 0.9 else None]
            case "repeat":
                parts[at:end] *= rng.choice([2, 2, 2, 3, 300])
            case "splice":
                parts[at:at] = theirs[(start := rng.randrange(len(theirs))) : start + end - at]
            case "move":
                parts.insert(rng.randrange(len(parts)), parts.pop(at))
        data = b"".join(parts)[: 10 * LARGEST_SEED]
    return data


def kind(part):
    first = part.lstrip()[:1]
    return "number" if first.isdigit() else "word" if first.isalpha() else first


def is_broken_xml(data):
    with suppress(ExpatError, LookupError, ValueError):
        return data.startswith(b"<?xml") and not ParserCreate().Parse(data, True)
    return True


def fault(read, data):
    """Return where an unwanted exception came from, or None."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS_EACH)  # processor time, so that load is no hang
    try:
        read(data)
    except pondera.PonderaError:
        pass
    except (Exception, Hang) as error:
        ours = [f for f in traceback.extract_tb(error.__traceback__) if "pondera" in f.filename]
        place = f"{Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else "the check"
        return f"{type(error).__name__} at {place}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def shrunk(read, data, found):
    size, deadline = len(data) // 2, time.monotonic() + 10
    while size and time.monotonic() < deadline:
        at = 0
        while at < len(data) and time.monotonic() < deadline:
            if fault(read, shorter := data[:at] + data[at + size :]) == found:
                data = shorter
            else:
                at += size
        size //= 2
    return data


def give_up(*_):
    raise Hang


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", help="an extension, such as .elv, 'seeds' or 'expression'")
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--finds", type=Path, default=Path("finds"))
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, give_up)
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", pondera.PonderaWarning)
    target, rng = options.target, random.Random(options.seed)
    suffix = ".toml" if target == "seeds" else target
    read = partial(read_cases if target in EVIDENCE else read_model, suffix)
    read = read_expression if target == "expression" else read
    pool, faults, runs = seeds(target, options.folders), set(), 0
    deadline = time.monotonic() + 60 * options.minutes
    while time.monotonic() < deadline:
        data = mutated(rng.choice(pool), pool, rng)
        if is_broken_xml(data) and rng.random() < 0.9:  # which would only try lxml
            continue
        runs += 1
        if (found := fault(read, data)) and found not in faults:
            faults.add(found)
            options.finds.mkdir(exist_ok=True)
            path = options.finds / f"{options.seed}-{len(faults)}.{suffix.lstrip('.')}"
            path.write_bytes(shrunk(read, data, found))
            print(f"{found}: {path}", flush=True)
    print(f"{target}: {runs:,} inputs from {len(pool)} seeds, and {len(faults)} faults.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
