"""Netica's gates, and its operators by name."""

from pathlib import Path

import numpy as np
import pytest

from pondera import PonderaError
from pondera.loading import decoded

CAUSES = """
node A { kind = NATURE; discrete = TRUE; states = (true, false); probs = (0.5, 0.5); };
node B { kind = NATURE; discrete = TRUE; states = (absent, present); probs = (0.5, 0.5); };
"""


def chances(formula):
    """Return the chance of E=yes, by A and then B."""
    fields = f'states = (no, yes); parents = (A, B); equation = "P (E | A, B) = {formula}";'
    text = f"bnet N {{ {CAUSES} node E {{ kind = NATURE; discrete = TRUE; {fields} }}; }};"
    return decoded(text.encode(), Path("gates.dne")).table("E")[..., 1]


def test_a_noisy_or_fails_only_if_its_leak_and_every_present_cause_do():
    expected = 1 - 0.9 * np.outer([0.8, 1], [1, 0.6])
    assert chances("NoisyOrDist (E, 0.1, A, 0.2, B, 0.4)") == pytest.approx(expected)


def test_a_noisy_and_holds_only_if_no_absent_cause_is_needed():
    expected = 0.9 * np.outer([1, 0.8], [0.6, 1])
    assert chances("NoisyAndDist (E, 0.1, A, 0.2, B == present, 0.4)") == pytest.approx(expected)


def test_a_cause_without_a_strength_is_refused():
    with pytest.raises(PonderaError, match="each cause and its strength"):
        chances("NoisyOrDist (E, 0.1, A)")


def test_operators_have_names_too():
    weight = "less (neg (1), 0) ? plus (1, mult (2, 3), div (minus (9, 1), mod (7, 5))) : 0"
    assert chances(f"equal (E, yes) ? ({weight}) / 20 : 0.45") == pytest.approx(
        np.full((2, 2), 0.55)
    )
