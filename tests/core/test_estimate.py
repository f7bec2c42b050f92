import itertools
import math
import pickle

import numpy as np
import pytest
from scipy import stats

import headcount as hc


def figures(n):
    return n.mean(), n.median(), n.mode(), *n.interval(0.9)


def test_a_serial_listed_twice_counts_once_unless_drawn_with_replacement():
    assert figures(hc.estimate([30, 60, 90, 60])) == figures(hc.estimate([30, 60, 90]))
    twice = hc.estimate(hc.Serials([30, 60, 90, 60], replace=True))
    assert figures(twice) == figures(hc.estimate(hc.Serials.from_summary(4, 90, replace=True)))


@pytest.mark.parametrize(
    "serials",
    [
        hc.Serials([1030, 1060, 1090], first=1001),
        hc.Serials([29, 59, 89], first=0),
        hc.Serials([150, 300, 450], step=5),
        hc.Serials([148, 298, 448], step=5),
        hc.Serials([1290, 1590, 1890], first=1000, step=10),
        hc.Serials([10**18 + 30, 10**18 + 60, 10**18 + 90], first=10**18 + 1),
    ],
)
def test_the_count_is_of_positions_not_of_numbers(serials):
    assert figures(hc.estimate(serials)) == figures(hc.estimate([30, 60, 90]))


@pytest.mark.parametrize("first", [None, "unknown"])
def test_updates_agree_in_any_order(first):
    samples = [
        hc.Serials([510, 560, 530], first=first),
        hc.Serials([590, 505], first=first, replace=True),
        hc.Likelihood(lambda n: -n / 1000),
    ]
    together = figures(hc.estimate(*samples))
    for one, *rest in itertools.permutations(samples):
        assert figures(hc.estimate(one, prior=hc.PowerLaw(1)).update(*rest)) == pytest.approx(
            together
        )


def test_samples_share_an_unknown_start():
    n = np.arange(86, 2001.0)
    weights = (n - 85) / n / (n * (n - 1)) ** 2
    earlier = hc.estimate(hc.Serials([510, 560], first="unknown"), prior=hc.PowerLaw(1, upper=2000))
    later = hc.Serials([505, 590])
    for posterior in (earlier.update(later), hc.estimate(later, prior=earlier)):
        assert posterior.mean() == pytest.approx(n @ weights / weights.sum(), rel=1e-12)


def test_update_takes_a_plain_list():
    assert figures(hc.estimate([60]).update([30, 90])) == figures(hc.estimate([60], [30, 90]))


def test_a_prior_that_the_evidence_refutes_is_pointed_out():
    assert "all but rules out" in hc.estimate([60], prior=stats.norm(20, 5)).summary()
    assert "rules out" not in hc.estimate([60], prior=stats.norm(50, 20)).summary()


def test_any_hypotheses():
    p = np.linspace(0, 1, 101)
    heads = hc.Likelihood(lambda p: 140 * np.log(p) + 110 * np.log(1 - p))
    posterior = hc.estimate(heads, prior=hc.Discrete(p))
    weights = stats.binom.pmf(140, 250, p)
    assert posterior.pmf(p) == pytest.approx(weights / weights.sum(), abs=1e-14)
    assert posterior.mode() == p[56]


def test_a_likelihood_written_for_one_number():
    one = hc.Likelihood(lambda n: -math.log(n) if n >= 108 else -math.inf)
    assert hc.estimate(one, prior=hc.Discrete({100: 1, 200: 1, 2000: 1})).pmf(200) == pytest.approx(
        10 / 11
    )


def test_tied_modes_give_the_smallest():
    assert hc.Uniform(lower=3, upper=10**9).mode() == 3
    assert hc.Discrete([5, 2, 9], [2, 2, 1]).mode() == 2
    # (N - 10) / (N (N - 1)) is the same at 19 and at 20.
    tie = hc.estimate(hc.Serials([100, 110], first="unknown"), prior=hc.Uniform(upper=1000))
    assert tie.mode() == 19


def test_the_mode_of_a_wide_peak():
    prior = hc.LogNormal(math.log(1e9), 0.5)
    assert prior.mode() == pytest.approx(1e9 * math.exp(-0.25), abs=2)


def test_log_normal_between():
    assert hc.LogNormal.between(200, 5000).interval(0.9) == pytest.approx((200, 5000), abs=1)
    assert hc.LogNormal.between(1e6, 2e6, prob=0.5).interval(0.5) == pytest.approx(
        (1e6, 2e6), abs=1
    )


def test_a_posterior_and_its_interval_can_be_pickled():
    n = hc.estimate([30, 60, 90], prior=hc.LogNormal.between(50, 500))
    copy, interval = pickle.loads(pickle.dumps((n, n.interval())))
    assert (figures(copy), interval.mass) == (figures(n), n.interval().mass)


def test_intervals_hold_the_truth_as_often_as_they_say():
    rng = np.random.default_rng(0)
    held = []
    for size in (10 ** rng.uniform(3, 15, 2000)).astype(int):
        low, high = hc.estimate(rng.integers(1, size + 1, rng.integers(1, 12))).interval(0.9)
        held.append(low <= size <= high)
    assert np.mean(held) == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hc.estimate(), "no evidence"),
        (lambda: hc.estimate([]), "no serials"),
        (lambda: hc.estimate([3, 4.5]), "4.5"),
        (lambda: hc.estimate(hc.Serials([3, 40], first=10)), "3 is below the first number"),
        (lambda: hc.estimate([60], prior=hc.Uniform(upper=50)), "60.*upper bound is 50"),
        (lambda: hc.estimate([60], prior=hc.Discrete([10, 50])), "60.*upper bound is 50"),
        (lambda: hc.estimate([60], prior=hc.Uniform()), "improper.*upper bound"),
        (lambda: hc.estimate(hc.Serials([60], first="unknown")), "improper"),
        (lambda: hc.estimate([60], prior="flat"), "'flat'.*not a distribution"),
        (lambda: hc.estimate([60], prior=stats.poisson), "frozen"),
        (lambda: hc.estimate([60], prior=stats.poisson(-1)), "invalid parameters"),
        (lambda: hc.estimate([60]).interval(90), "90.*between 0 and 1"),
        (lambda: hc.estimate([60]).update(70), "Serials"),
        (lambda: hc.estimate([60]).update([70.5]), "70.5"),
        (lambda: hc.estimate([60], hc.Uniform(upper=99)), "prior="),
        (lambda: hc.estimate([60], range(1, 1001)), "prior=Discrete"),
        (lambda: hc.estimate([hc.Serials([60])]), "argument of its own"),
        (lambda: hc.estimate([60], prior=stats.norm), "frozen"),
        (lambda: hc.estimate(hc.Likelihood(lambda n: 1 / n, lower=60)), "np.log"),
        (lambda: hc.estimate([60]).plot("cdf"), "kind='cdf'"),
        (lambda: hc.estimate(hc.Likelihood(lambda n: np.log(n - 5))), "NaN at 1.*lower="),
        (lambda: hc.estimate(hc.Likelihood(lambda n: -np.inf)), "No count"),
        (lambda: hc.estimate(hc.Likelihood(lambda n: np.log(n % 2))), "irregular|improper"),
        (lambda: hc.Serials.from_summary(90, 3), "90 different serials"),
        (lambda: hc.PowerLaw(1).mean(), "improper"),
        (lambda: hc.PowerLaw(math.nan), "alpha"),
        (lambda: hc.Uniform(lower=10, upper=5), "upper is 5"),
        (lambda: hc.Uniform(upper=10.5), "10.5"),
        (lambda: hc.Uniform(upper=10**400), "upper"),
        (lambda: hc.LogNormal.between(500, 200), "500 to 200"),
        (lambda: hc.Discrete([1, 2], [1]), "2 values and 1 weight"),
        (lambda: hc.Discrete([1, 2], [1, -1]), "weight -1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(hc.InputError, match=message):
        call()
