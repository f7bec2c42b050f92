"""Posteriors against 60-digit arithmetic. reference/generate.py writes the values."""

import json
from pathlib import Path

import pytest

import headcount as hc

CASES = json.loads((Path(__file__).parent / "reference" / "posteriors.json").read_text())


@pytest.mark.parametrize("expected", CASES, ids=lambda each: str(each["case"]))
def test_sixty_digit_posteriors(expected):
    seen, covered, alpha, upper, replace, unknown_first = expected["case"]
    serials = hc.Serials(
        [*range(1, seen), covered],
        replace=replace,
        first="unknown" if unknown_first else 1,
        detect=False,
    )
    n = hc.estimate(serials, prior=hc.PowerLaw(alpha, upper=upper))
    assert [n.mean(), n.std()] == pytest.approx([expected["mean"], expected["std"]], rel=1e-11)
    for count, before, after in expected["sf"]:
        assert n.sf([count - 1, count]) == pytest.approx([before, after], rel=1e-11, abs=0)
        assert n.ppf(1 - (before + after) / 2) == pytest.approx(count, rel=1e-11, abs=0)
