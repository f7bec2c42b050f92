"""Recaptures and probes against papers, plain summation and 60-digit arithmetic."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

import headcount as hc
from contract import Contract

THREE = {"100": 30, "010": 22, "001": 14, "110": 12, "101": 8, "011": 6, "111": 7}


def textbook(*counts):
    return hc.Recaptures.from_counts(*counts, equal_catchability=True)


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
            [hc.Removals([72, 56, 46, 30, 24])],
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
    n = hc.estimate(textbook(23, 19, 4), prior=hc.Uniform(lower=50, upper=500))
    assert (n.mode(), *n.interval(0.9)) == (109, 77, 363)
    assert n.mean() == pytest.approx(173.79880627085805, rel=1e-12)


@pytest.mark.parametrize("counts", [(23, 19, 4), (1, 1, 1), (5, 90, 5), (40, 40, 40), (9, 7, 0)])
def test_two_samples_match_plain_summation(counts):
    marked, caught, recaptured = counts
    n = np.arange(marked + caught - recaptured, 3001)
    posterior = hc.estimate(textbook(*counts), prior=hc.PowerLaw(1, upper=3000))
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
    found = textbook(*counts).log_likelihood(np.array(n, dtype=float))
    assert found == pytest.approx(exact, rel=1e-11)


def test_posterior_mean_at_a_trillion_matches_its_closed_form():
    # Under a flat prior the mean is (marked - 1)(caught - 1) / (recaptured - 2).
    n = hc.estimate(textbook(10**7, 10**7, 100), prior=hc.Uniform())
    assert n.mean() == pytest.approx((10**7 - 1) ** 2 / 98, rel=1e-11)


def test_equal_catchability_matches_darrochs_formula():
    evidence = hc.Recaptures(THREE, equal_catchability=True)
    n = np.arange(99, 2001)
    logs = special.gammaln(n + 1) - special.gammaln(n - 98)
    logs -= sum(np.log(special.comb(n, caught)) for caught in (57, 47, 35))
    posterior = hc.estimate(evidence, prior=hc.Uniform(upper=2000))
    assert_matches_weights(posterior, n, np.exp(logs - logs.max()))


@pytest.mark.parametrize(
    "patterns", [{"111": 1}, {"111": 5000}, {"1" * 20: 30, "1" * 19 + "0": 30}]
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
    assert hc.estimate(hc.Recaptures(path).textbook).interval().high < truth


@pytest.mark.parametrize("equal", [True, False])
def test_vast_samples_are_computed_like_large_ones(equal):
    small, vast = (
        hc.estimate(hc.Recaptures.from_counts(10 * n, 10 * n, n, equal_catchability=equal))
        for n in (10**8, 10**15)
    )
    assert vast.median() / 1e7 == pytest.approx(small.median(), rel=1e-3)
    assert vast.ppf(0.05) < 10**17 < vast.ppf(0.95)


def test_a_schnabel_table_with_losses_matches_plain_summation():
    caught, recaptured, released = [40, 45, 38, 50], [0, 6, 10, 17], [38, 45, 30, 0]
    evidence = hc.Recaptures.from_schnabel(caught, recaptured, released, equal_catchability=True)
    n = np.arange(140, 2001)
    rows = [(6, 2, 38, 45), (10, 2, 77, 38), (17, 10, 97, 50)]
    chances = [stats.hypergeom.pmf(again, n - lost, *sizes) for again, lost, *sizes in rows]
    posterior = hc.estimate(evidence, prior=hc.Uniform(upper=2000))
    assert_matches_weights(posterior, n, np.prod(chances, axis=0))


def test_the_sunfish_come_close_to_the_published_estimates(shared):
    path = shared / "data" / "schnabel_sunfish.csv"
    evidence = hc.Recaptures(path, equal_catchability=True)
    assert round(evidence.chapman) == 430
    assert 430 <= hc.estimate(evidence.textbook).mode() <= 448


def test_no_classical_estimate_is_below_the_number_seen():
    evidence = hc.Recaptures({"111": 30, "100": 5, "001": 5})
    assert (35 * 30 + 35 * 35) / 61 < evidence.chapman == evidence.seen == 40


def test_classical_estimates():
    bears = hc.Recaptures.from_counts(23, 19, 4)
    assert bears.chapman == 24 * 20 / 5 - 1
    three = hc.Recaptures(THREE)
    assert three.chapman == pytest.approx((47 * 57 + 35 * 85) / 41)
    assert three.chao == pytest.approx(99 + 2 / 3 * 66**2 / 52)
    assert "Chapman's estimate is 95" in hc.estimate(bears).summary()
    assert "two samples cannot check" in " ".join(hc.estimate(bears).summary().split())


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
        (lambda: textbook(10**25, 10**25, 10**24), "the limit"),
        (lambda: hc.Recaptures.from_schnabel([10, 9], [1, 2]), "0 marked before"),
        (lambda: hc.Recaptures.from_schnabel([10, 9], [0, 2], [1, 9]), "1 marked before"),
        (lambda: hc.Recaptures.from_schnabel([10, 9], [0, 2], [11, 9]), "11 released"),
        (lambda: hc.Recaptures.from_schnabel([10, 9], [0]), "differ in length"),
        (lambda: hc.Recaptures.from_schnabel(10, 2), "Give a list"),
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


def test_distinct_probes_miss_the_ids_that_they_did_not_hit():
    posterior = hc.estimate(hc.Probes(40, 500, 1000, replace=False))
    assert posterior.missed.mean() == pytest.approx(posterior.mean() - 40)
