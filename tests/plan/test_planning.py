"""Plans against closed forms, and against carrying them out."""

import pickle

import numpy as np
import pytest
from scipy import stats

import headcount as hc

ENDS = np.array([0.05, 0.5, 0.95])
EQUAL = {"equal_catchability": True}
RUNS = 150


def relative(quantiles):
    low, median, high = quantiles
    return (high - low) / median


@pytest.mark.parametrize("width", [0.05, 0.2, 1.0])
@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({}, lambda size: stats.pareto.ppf(ENDS, size)),
        ({"unknown_first": True}, lambda size: 1 / stats.beta.isf(ENDS, size - 1, 2)),
        ({"using": "recaptures", **EQUAL}, lambda size: stats.invgamma.ppf(ENDS, size)),
        ({"using": "probes"}, lambda size: stats.gamma.ppf(ENDS, size)),
    ],
)
def test_from_nothing_the_size_is_the_least_that_is_enough(width, options, limit):
    size = hc.plan(width, **options).size
    assert relative(limit(size)) <= width < relative(limit(size - 1))


def serials(rng, count, size):
    return hc.Serials(rng.choice(count, size, replace=False) + 1, detect=False)


def two_samples(rng, count, size):
    return hc.Recaptures.from_counts(
        size, size, rng.hypergeometric(size, count - size, size), **EQUAL
    )


def dependent_samples(rng, count, size):
    odds = np.exp(rng.normal(0.6, 0.7) * (rng.random() > 1 / 3))
    both = stats.nchypergeom_fisher.rvs(count, size, size, odds, random_state=rng)
    return hc.Recaptures.from_counts(size, size, both)


def one_catch(rng, count, size):
    return hc.Recaptures.from_counts(280, size, rng.hypergeometric(280, count - 280, size), **EQUAL)


def probes(rng, count, size):
    return hc.Probes(rng.binomial(size, count / 2**32), size, 2**32)


@pytest.mark.parametrize(
    ("so_far", "options", "study"),
    [
        (None, {"about": 300}, serials),
        (None, {"about": 5000, "using": "recaptures", **EQUAL}, two_samples),
        (None, {"about": 5000, "using": "recaptures"}, dependent_samples),
        (None, {"about": 10**6, "space": 2**32}, probes),
        (hc.Serials([300, 600, 900]), {}, serials),
        (hc.Recaptures.from_counts(150, 150, 20, **EQUAL), {}, one_catch),
        (hc.Probes(12, 10**6, 2**32), {}, probes),
        (hc.Serials([300, 600, 900]), {"space": 2**32}, probes),
    ],
)
def test_a_plan_reaches_its_width_without_much_to_spare(so_far, options, study):
    rng, now = np.random.default_rng(2), so_far and hc.estimate(so_far)
    size = hc.plan(0.3, now, **options).size
    counts = now.sample(RUNS, rng=rng) if now else [options["about"]] * RUNS
    outcomes = (study(rng, count, size) for count in counts)
    posteriors = (now.update(each) if now else hc.estimate(each) for each in outcomes)
    widths = np.array([relative(posterior.ppf(ENDS)) for posterior in posteriors])
    assert (widths <= 0.3).mean() >= 0.85
    assert np.quantile(widths, 0.9) > 0.25


def test_nothing_more_is_needed_when_the_interval_is_narrow_enough():
    plan = hc.plan(0.5, hc.estimate(hc.Serials.from_summary(50, 1000)))
    assert plan.size == 0
    assert plan.summary().startswith("Nothing more is needed")


def test_after_finding_nothing_the_plan_is_to_wait_for_finds():
    assert (
        hc.plan(0.5, hc.Recaptures.from_counts(200, 200, 0, **EQUAL)).size
        == hc.plan(0.5, marked=400, **EQUAL).size
    )
    assert hc.plan(0.5, hc.Probes(0, 1000, 2**64)).unit == "hits"
    bounded = hc.estimate(hc.Probes(0, 10**6, 2**32), prior=hc.PowerLaw(1, upper=10**9))
    assert hc.plan(0.5, bounded).unit == "hits"


@pytest.mark.parametrize("space", [2**64, 2**200])
def test_tries_in_a_vast_space_yield_the_hits_needed_nine_times_in_ten(space):
    expected_hits = hc.plan(0.3, about=10**10, space=space).size * 10**10 / space
    needed = hc.plan(0.3, using="probes").size
    assert stats.poisson.sf(needed - 1, expected_hits) == pytest.approx(0.9, abs=0.01)


def test_widths_may_be_percentages_and_the_table_gives_them_so():
    assert hc.plan("150%").width == 1.5
    plan = hc.plan("20%")
    widths = {row["size"]: row["width_percent"] for row in plan}
    assert widths[16] == pytest.approx(100 * relative(stats.pareto.ppf(ENDS, 16)))


@pytest.mark.parametrize("options", [{}, {"space": 2**32, "about": 10**6}, {"marked": 99, **EQUAL}])
def test_a_plan_can_be_sent_to_another_process(options):
    plan = hc.plan(0.5, **options)
    assert list(pickle.loads(pickle.dumps(plan))) == list(plan)


def test_evidence_stands_for_its_posterior():
    assert hc.plan(0.2, [30, 60, 90]).size == hc.plan(0.2, hc.estimate([30, 60, 90])).size


@pytest.mark.parametrize(
    ("width", "options", "message"),
    [
        (20, {}, "0.2 is 20%"),
        (5, {}, "a percentage with its sign"),
        (0.2, {"given": [30, 60, 90], "about": 5000}, "about is 5,000, but .* between 90 and"),
        (0.2, {"space": 1000, "about": 3}, "Try every id once"),
        (0, {}, "width is 0"),
        (0.2, {"using": "guesses"}, "using is 'guesses'"),
        (0.2, {"using": "probes", "about": 100}, "space="),
        (0.2, {"space": 50, "about": 100}, "more than the space"),
        (0.2, {"marked": 500, "about": 100}, "more than the count"),
        (0.1, {"marked": 5, "about": 1000}, "out of reach.*Mark more"),
        (0.1, {"marked": 5}, "out of reach.*Guess at the count"),
        (0.2, {"chance": 0.1}, "mostly fail"),
    ],
)
def test_bad_plans_are_refused(width, options, message):
    with pytest.raises(hc.InputError, match=message):
        hc.plan(width, **options)
