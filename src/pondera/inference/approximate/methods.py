"""The methods that `infer` offers, and the options that each takes."""

from pondera.base.errors import PonderaError, remedy
from pondera.model.names import chosen_seed, whole_number

SAMPLERS = ("weighting", "importance")
METHODS = ("exact", *SAMPLERS, "loopy", "discretise")
USUAL_SAMPLES = 100_000
MOST_SAMPLES = 10**12
INSTEAD_OF_EXACT = (
    'For an approximate answer, use method="importance" (on the command line, --method importance).'
)


def checked(method: str, samples: int | None, seed: int | None) -> tuple[int | None, int | None]:
    """Return the samples and the seed to use. Both are None unless the method draws at random."""
    if method not in METHODS:
        raise PonderaError(f"there is no method {method!r}. {remedy(method, METHODS)}")
    if method in SAMPLERS:
        return settled(samples, seed)
    if samples is not None or seed is not None:
        option = "seed" if samples is None else "number of samples"
        raise PonderaError(
            f"the method {method!r} draws nothing at random, so it takes no {option}. "
            "Leave that out, or choose the method 'importance' or 'weighting'."
        )
    return None, None


def settled(samples: int | None, seed: int | None) -> tuple[int, int]:
    """Check a sampler's options. A seed that was not given is drawn."""
    count = USUAL_SAMPLES if samples is None else whole_number(samples, "the number of samples", 1)
    if count > MOST_SAMPLES:
        raise PonderaError(f"the number of samples must be {MOST_SAMPLES:,} at most. Draw fewer.")
    return count, chosen_seed(seed)
