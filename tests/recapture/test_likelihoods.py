"""Recaptures and probes against papers, plain summation and 60-digit arithmetic."""

import math
from itertools import permutations

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

import headcount as hc
from contract import Contract

THREE = {"100": 30, "010": 22, "001": 14, "110": 12, "101": 8, "011": 6, "111": 7}


def log_choose(n, k):
    return mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k + 1)


def assert_matches_weights(posterior, counts, weights):
    pmf = weights / weights.sum()
    assert posterior.pmf(counts) == pytest.approx(pmf, rel=1e-9, abs=1e-300)
    assert posterior.mean() == pytest.approx(counts @ pmf, rel=1e-10)
    for p in (0.05, 0.5, 0.95):
        assert posterior.ppf(p) == counts[np.searchsorted(np.cumsum(pmf), p)]


class TestDistributions(Contract):
    @pytest.fixture(
        scope="class",
        params=[
            [hc.Recaptures.from_counts(23, 19, 4)],
            [hc.Recaptures.from_counts(10**7, 10**7, 100)],
            [hc.Recaptures(THREE)],
            [hc.Probes(12, 10**6, 2**64)],
            [hc.Probes(30, 80, 200, replace=False)],
            [hc.Serials([30, 60, 90]), hc.Recaptures.from_counts(23, 19, 4)],
        ],
        ids=repr,
    )
    @classmethod
    def distribution(cls, request):
        return hc.estimate(*request.param)


def test_think_bayes_grizzly_bears():
    n = hc.estimate(hc.Recaptures.from_counts(23, 19, 4), prior=hc.Uniform(lower=50, upper=500))
    assert (n.mode(), *n.interval(0.9)) == (109, 77, 363)
    assert n.mean() == pytest.approx(173.79880627085805, rel=1e-12)


@pytest.mark.parametrize("counts", [(23, 19, 4), (1, 1, 1), (5, 90, 5), (40, 40, 40), (9, 7, 0)])
def test_two_samples_match_plain_summation(counts):
    marked, caught, recaptured = counts
    n = np.arange(marked + caught - recaptured, 3001)
    posterior = hc.estimate(hc.Recaptures.from_counts(*counts), prior=hc.PowerLaw(1, upper=3000))
    assert_matches_weights(posterior, n, stats.hypergeom.pmf(recaptured, n, marked, caught) / n)


@pytest.mark.parametrize(
    "counts",
    [(10**7, 10**7, 100), (10**11, 300, 30), (10**11, 10**11, 10**10), (10**12 - 9,) * 3],
)
def test_two_samples_keep_their_digits_at_a_trillion(counts):
    marked, caught, both = counts
    n = [10**12, 10**12 + 10**6]
    with mp.workdps(60):
        exact = [
            float(
                log_choose(marked, both)
                + log_choose(size - marked, caught - both)
                - log_choose(size, caught)
            )
            for size in n
        ]
    found = hc.Recaptures.from_counts(*counts).log_likelihood(np.array(n, dtype=float))
    assert found == pytest.approx(exact, rel=1e-11)


def test_posterior_mean_at_a_trillion_matches_its_closed_form():
    # Under a flat prior the mean is (marked - 1)(caught - 1) / (recaptured - 2).
    n = hc.estimate(hc.Recaptures.from_counts(10**7, 10**7, 100), prior=hc.Uniform())
    assert n.mean() == pytest.approx((10**7 - 1) ** 2 / 98, rel=1e-11)


def test_equal_catchability_matches_darrochs_formula():
    evidence = hc.Recaptures(THREE, equal_catchability=True)
    n = np.arange(99, 2001)
    logs = special.gammaln(n + 1) - special.gammaln(n - 98)
    logs -= sum(np.log(special.comb(n, caught)) for caught in (57, 47, 35))
    posterior = hc.estimate(evidence, prior=hc.Uniform(upper=2000))
    assert_matches_weights(posterior, n, np.exp(logs - logs.max()))


def log_ratios_by_grid(frequencies, catches, unseen, boldness_of):
    """Integrate over three occasion effects and the spread with no approximation but the grid."""
    grid, z = np.arange(-9, 3, 0.25), np.arange(-30, 7, 0.25)
    log_fits = []
    spreads = np.append(1e-4, np.arange(0.1, 4, 0.2))
    for spread in spreads:
        mass = boldness_of(z, spread)
        mass, theta = mass[mass > 1e-12] / mass.sum(), spread * z[mass > 1e-12]
        q = special.expit(-grid[:, None] - theta)
        log_prior = np.log((q * (1 - q)) @ mass / ((1 - q) @ mass))
        a, b, c = (log_prior + caught * grid for caught in catches)
        logs = [
            np.log((q[:, None] * q) @ (q * mass * np.exp(times * theta)).T) for times in range(4)
        ]
        seen = a[:, None, None] + b[:, None] + c + np.tensordot(frequencies, logs[1:], 1)
        log_fits.append([special.logsumexp(seen + each * logs[0]) for each in unseen])
    weights = stats.halfnorm.pdf(spreads[1:, None]) * 0.2
    return special.logsumexp(log_fits[1:], b=weights, axis=0) - log_fits[0]


def test_unequal_catchability_matches_a_plain_grid():
    patterns = {"100": 12, "010": 9, "001": 6, "110": 4, "101": 3, "011": 2, "111": 4}
    unseen = np.array([5.0, 20, 60, 200])
    shapes = [
        lambda z, spread: stats.norm.pdf(z),
        lambda z, spread: np.exp((spread * z - np.expm1(spread * z)) / spread**2),
    ]
    ratios = [log_ratios_by_grid([27, 9, 4], [23, 19, 15], unseen, shape) for shape in shapes]
    found = hc.Recaptures(patterns).log_likelihood(40 + unseen)
    found -= hc.Recaptures(patterns, equal_catchability=True).log_likelihood(40 + unseen)
    assert found == pytest.approx(np.log((1 + np.exp(ratios).sum(axis=0)) / 3), abs=0.05)


def test_the_answer_is_the_same_in_any_order_and_every_time():
    medians = {
        hc.estimate(
            hc.Recaptures({"".join(key[at] for at in order): n for key, n in THREE.items()})
        ).median()
        for order in [*permutations(range(3)), (0, 1, 2)]
    }
    assert len(medians) == 1


@pytest.mark.parametrize(
    ("size", "occasions", "spread", "within"), [(300_000, 4, 1, 0.03), (800, 30, 1.5, 0.08)]
)
def test_large_studies_recover_the_count_that_equal_catchability_misses(
    size, occasions, spread, within
):
    rng = np.random.default_rng(3)
    log_odds = -1.5 + spread * rng.normal(size=(size, 1)) + 0.4 * rng.normal(size=occasions)
    histories = rng.random(log_odds.shape) < special.expit(log_odds)
    assert hc.estimate(hc.Recaptures(histories)).median() == pytest.approx(size, rel=within)
    assert hc.estimate(hc.Recaptures(histories, equal_catchability=True)).ppf(0.999) < size


@pytest.mark.parametrize(
    "patterns", [{"111": 1}, {"111": 5000}, {"1" * 20: 30, "1" + "0" * 19: 30}]
)
def test_studies_that_keep_catching_the_same_ones_find_few_more(patterns):
    assert hc.estimate(hc.Recaptures(patterns)).median() <= sum(patterns.values()) + 2


def test_one_recapture_gives_a_proper_posterior_without_a_mean():
    n = hc.estimate(hc.Recaptures({"100": 50, "010": 50, "001": 50, "110": 1}))
    assert n.ppf(0.95) < n.mean() == math.inf


@pytest.mark.parametrize(("name", "truth"), [("taxicabs", 420), ("cottontails", 135)])
def test_real_populations_of_known_size(shared, name, truth):
    path = shared / "data" / f"recapture_{name}.csv"
    low, high = hc.estimate(hc.Recaptures(path)).interval()
    assert low <= truth <= high
    assert hc.estimate(hc.Recaptures(path, equal_catchability=True)).interval().high < truth


def test_classical_estimates():
    bears = hc.Recaptures.from_counts(23, 19, 4)
    assert bears.chapman == 24 * 20 / 5 - 1
    three = hc.Recaptures(THREE)
    assert three.chapman == pytest.approx((47 * 57 + 35 * 85) / 41)
    assert three.chao == pytest.approx(99 + 2 / 3 * 66**2 / 52)
    assert "Chapman's estimate is 95" in hc.estimate(bears).summary()
    assert "two occasions cannot check" in " ".join(hc.estimate(bears).summary().split())


def test_no_recaptures_give_a_lower_bound():
    evidence = hc.Recaptures.from_counts(23, 19, 0)
    n = np.arange(42, 1000)
    low = n[stats.hypergeom.pmf(0, n, 23, 19) >= 0.1][0]
    assert (evidence.bound().low, evidence.bound().high) == (low, math.inf)
    with pytest.raises(hc.InputError, match=f"at least {low}, with 90% confidence"):
        hc.estimate(evidence)
    with pytest.raises(hc.InputError, match="at least"):
        hc.estimate(hc.Recaptures([{1, 2, 3}, {4, 5}, {6, 7}]))
    assert hc.Recaptures.from_counts(23, 19, 1).bound() is None


@pytest.mark.parametrize(("hits", "tries"), [(0, 7), (3, 10), (10, 10), (400, 2000)])
def test_probes_match_plain_summation(hits, tries):
    n = np.arange(1, 5001)
    weights = stats.binom.pmf(hits, tries, n / 5000) / n
    assert_matches_weights(hc.estimate(hc.Probes(hits, tries, 5000)), n, weights)
    weights = stats.hypergeom.pmf(hits, 5000, n, tries) / n
    assert_matches_weights(hc.estimate(hc.Probes(hits, tries, 5000, replace=False)), n, weights)


@pytest.mark.parametrize("space", [2**64, 2**128, 2**256])
@pytest.mark.parametrize(("hits", "tries"), [(12, 10**6), (10, 10), (10**9, 10**12)])
def test_probes_in_a_vast_space_follow_the_beta_distribution(hits, tries, space):
    p = [0.05, 0.5, 0.95]
    n = hc.estimate(hc.Probes(hits, tries, space))
    shares = [n.ppf(each) / space for each in p]
    assert shares == pytest.approx(stats.beta.ppf(p, hits, tries - hits + 1), rel=1e-9)
    assert n.mean() == pytest.approx(space * hits / (tries + 1), rel=1e-10)


@pytest.mark.parametrize("count", [0, 1, 17, 33, 34])
@pytest.mark.parametrize("tries", [40, 1000, 10**9])
def test_more_tries_than_ids_are_accepted_when_a_count_fits(count, tries):
    for hits in np.random.default_rng(1).binomial(tries, count / 34, 30):
        assert hc.Probes(hits, tries, 34).allows(count)


def test_no_hits_give_an_upper_bound():
    evidence = hc.Probes(0, 10**6, 2**64)
    exact = -(2**64) * math.expm1(math.log(0.05) / 10**6)
    assert evidence.bound(0.95).high == pytest.approx(exact, rel=1e-12)
    assert "at most" in " ".join(hc.estimate(evidence).summary().split())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hc.Recaptures.from_counts(4, 19, 23), "marked, caught, recaptured"),
        (lambda: hc.Recaptures.from_counts(0, 19, 0), "marked is 0"),
        (lambda: hc.Recaptures.from_counts(23.5, 19, 4), "a fraction"),
        (lambda: hc.Recaptures(np.eye(401)), "limited to"),
        (lambda: hc.Probes(5, 3, 100), "hits, tries, space"),
        (lambda: hc.Probes(1, 30, 10, replace=False), "too small"),
        (lambda: hc.Probes(12, 2**32, 10**6), "no count would give 12 hits"),
        (lambda: hc.Probes(12, 10**6, 34), "no count would give"),
        (lambda: hc.Probes(450_000, 10**6, 10), "no count would give"),
        (lambda: hc.Probes(10**6 - 1, 10**6, 10), "no count would give"),
        (lambda: hc.Probes(1, 3, 2**600), "limit"),
    ],
)
def test_impossible_counts_are_refused(make, message):
    with pytest.raises(hc.InputError, match=message):
        make()
