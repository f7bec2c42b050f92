"""Several kinds of evidence in one posterior."""

import numpy as np
import pytest
from scipy import stats

import headcount as hc

BEARS = hc.Recaptures.from_counts(23, 19, 4, equal_catchability=True)


def test_three_kinds_multiply_in_any_order():
    serials, probes = hc.Serials([30, 60, 90]), hc.Probes(11, 100, 1000)
    n = np.arange(90, 1000)
    weights = stats.hypergeom.pmf(4, n, 23, 19) * stats.binom.pmf(11, 100, n / 1000)
    weights /= n * n * (n - 1.0) * (n - 2)
    for posterior in (
        hc.estimate(serials, BEARS, probes),
        hc.estimate(probes).update(BEARS, serials),
    ):
        assert posterior.pmf(n) == pytest.approx(weights / weights.sum(), rel=1e-9)
        assert hc.conflict(posterior) is None


def test_a_contradiction_is_told_whatever_the_prior():
    marks = hc.Recaptures.from_counts(100, 100, 10, equal_catchability=True)
    evidence = hc.Serials.from_summary(30, 300), marks
    for prior in (hc.PowerLaw(1), hc.Uniform(upper=400), hc.Discrete([300, 1000])):
        posterior = hc.estimate(*evidence, prior=prior)
        # The recaptures fit 999 and 1,000 exactly as well, and the smaller wins a tie.
        assert "about 300, but the recaptures to about 999" in hc.conflict(posterior)
    assert "contradict" in posterior.summary()


def test_the_odd_one_of_three_is_named():
    posterior = hc.estimate(hc.Serials([30, 60, 90]), BEARS, hc.Probes(90, 100, 2000))
    assert "the probes point to about 1,800" in hc.conflict(posterior)


def test_finding_nothing_contradicts_on_one_side_only():
    none = hc.Recaptures.from_counts(100, 100, 0)
    assert hc.conflict(hc.estimate(hc.Serials.from_summary(30, 10**9), none)) is None
    assert "far more" in hc.conflict(hc.estimate(hc.Serials.from_summary(30, 300), none))
    assert hc.conflict(hc.estimate([30, 60, 90], hc.Probes(0, 1000, 2**64))) is None


def test_hypotheses_that_are_not_counts():
    def tosses(heads, tails):
        return hc.Likelihood(lambda p: heads * np.log(p) + tails * np.log(1 - p))

    coins = hc.Discrete([0.25, 0.5, 0.75])
    assert hc.conflict(hc.estimate(tosses(7, 3), tosses(6, 4), prior=coins)) is None
    assert "about 0.75" in hc.conflict(hc.estimate(tosses(70, 30), tosses(20, 80), prior=coins))


def test_sources_that_agree_seldom_raise_an_alarm():
    rng, alarms = np.random.default_rng(5), 0
    for _ in range(150):
        serials = hc.Serials.from_summary(8, rng.choice(2000, 8, replace=False).max() + 1)
        marks = hc.Recaptures.from_counts(400, 400, rng.hypergeometric(400, 1600, 400))
        alarms += hc.conflict(hc.estimate(serials, marks)) is not None
    assert alarms <= 4
