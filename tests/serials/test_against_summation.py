"""Every fast route against the plain sum, and against mpmath where a plain sum cannot reach."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import special, stats

import headcount as hc
from headcount._numerics.special import log_rising, log_rising_growth
from headcount._numerics.summation import Summation
from headcount._numerics.tail import power_tail
from headcount._serials.model.likelihood import SerialLikelihood

PROBABILITIES = np.array([0.001, 0.0501, 0.3001, 0.5001, 0.9501, 0.999])
mpmath.mp.dps = 60


def exact_sum(values):
    return math.fsum(values[values > 1e-40 * values.max()].tolist())


def assert_matches(posterior, n, weights):
    """Compare with the distribution that has `weights` at the consecutive counts `n`."""
    pmf = weights / exact_sum(weights)
    cdf, sf = np.cumsum(pmf), np.append(np.cumsum(pmf[:0:-1])[::-1], 0)
    mean = n[0] + exact_sum((n - n[0]) * pmf)
    assert posterior.mean() == pytest.approx(mean, rel=1e-11)
    assert posterior.var() == pytest.approx(exact_sum((n - mean) ** 2 * pmf), rel=1e-9, abs=1e-18)
    assert posterior.ppf(PROBABILITIES).tolist() == n[np.searchsorted(cdf, PROBABILITIES)].tolist()
    assert posterior.mode() == n[np.argmax(pmf >= pmf.max() * (1 - 1e-14))]
    some = np.unique(np.geomspace(1, n.size, 12).astype(int) - 1)
    some = np.union1d(some, n.size - 1 - some)
    for method, expected in ((posterior.pmf, pmf), (posterior.cdf, cdf), (posterior.sf, sf)):
        assert method(n[some]) == pytest.approx(expected[some], rel=1e-9, abs=1e-250)
    stops = np.searchsorted(cdf, cdf - pmf + 0.8001)
    widths = np.where(stops < n.size, stops - np.arange(n.size), n.size)
    best = np.where(widths == widths.min(), cdf[np.minimum(stops, n.size - 1)] - cdf + pmf, 0)
    hdi = posterior.interval(0.8001, "hdi")
    assert (hdi.high - hdi.low, hdi.mass) == (widths.min(), pytest.approx(best.max(), abs=1e-11))


@given(
    serials=st.lists(st.integers(1, 30_000), min_size=1, max_size=40, unique=True),
    room=st.integers(0, 60_000),
    alpha=st.floats(-3, 4),
    replace=st.booleans(),
    unknown=st.booleans(),
)
def test_bounded_power_laws(serials, room, alpha, replace, unknown):
    span = max(serials) - min(serials)
    least = span + 1 if unknown else max(serials)
    n = np.arange(least, least + room + 1)
    weights = (n / least) ** -alpha * (n - span if unknown else 1)
    for drawn in range(len(serials)):
        weights *= (least - drawn * (not replace)) / (n - drawn * (not replace))
    sample = hc.Serials(serials, replace=replace, first="unknown" if unknown else 1, detect=False)
    assert_matches(hc.estimate(sample, prior=hc.PowerLaw(alpha, upper=int(n[-1]))), n, weights)


@given(seen=st.integers(1, 30), middle=st.integers(100, 20_000), sigma=st.floats(0.0005, 0.15))
def test_log_normal_priors_however_narrow(seen, middle, sigma):
    n = np.arange(50, 60_000)
    logs = -((np.log(n / middle) / sigma) ** 2) / 2 - (seen + 1) * np.log(n)
    prior = hc.LogNormal(math.log(middle), sigma, upper=int(n[-1]))
    posterior = hc.estimate(hc.Serials.from_summary(seen, 50, replace=True), prior=prior)
    assert_matches(posterior, n, np.exp(logs - logs.max()))


@given(
    draws=st.integers(0, 60) | st.integers(0, 10**6),
    spare=st.integers(0, 60) | st.integers(0, 10**9) | st.integers(0, 10**18),
    power=st.floats(0, 4) | st.floats(0, 1000),
    open_ends=st.sampled_from([1, 2]),
)
def test_closed_form_against_general_summation(draws, spare, power, open_ends):
    closed = power_tail(draws, power, open_ends)
    assume(closed)
    covered = max(draws + spare, 1)
    likelihood = SerialLikelihood((draws,), covered, open_ends=open_ends)

    def log_weight(x):
        return likelihood.log_shape(covered, x) - power * np.log1p(x / covered)

    plain = Summation(log_weight, math.inf)
    expected = plain.quantile(PROBABILITIES)
    assert closed.quantile(float(covered), PROBABILITIES) == pytest.approx(expected, rel=1e-10)
    one_by_one = [closed.quantile(float(covered), p) for p in PROBABILITIES.tolist()]
    assert one_by_one == pytest.approx(expected, rel=1e-10)
    assume(abs(draws + power - open_ends - 1) > 1e-3 or power == int(power))
    first = Summation(lambda x: log_weight(x) + np.log(x), math.inf)
    mean = math.exp(first.log_total - plain.log_total)
    assert closed.mean(float(covered)) == pytest.approx(mean, rel=1e-10)


@given(
    seen=st.integers(1, 60) | st.integers(1, 10**5),
    spare=st.integers(0, 5) | st.integers(0, 10**7),
    alpha=st.sampled_from([0.5, 1, 2]),
)
def test_the_closed_form_inverts_the_summed_cdf(seen, spare, alpha):
    n = hc.estimate(hc.Serials.from_summary(seen, seen + spare), prior=hc.PowerLaw(alpha))
    counts = n.ppf(np.geomspace(1e-6, 0.9, 50))
    assert n.ppf(n.cdf(counts)).tolist() == counts.tolist()


@pytest.mark.parametrize("highest", [1, 7, 10**3, 4 * 10**9, 987654321987654321])
@pytest.mark.parametrize(("seen", "alpha"), [(1, 0.01), (2, 0.05), (3, 1), (108, 1)])
def test_draws_with_replacement_against_the_zeta_function(highest, seen, alpha):
    sample = hc.Serials.from_summary(seen, highest, replace=True)
    n = hc.estimate(sample, prior=hc.PowerLaw(alpha))

    def zeta(power, start):  # Scaled, as mpmath's tolerance is absolute.
        with mpmath.workdps(60 + int(seen * math.log10(2 * start))):
            return mpmath.zeta(power, start)

    power = seen + mpmath.mpf(alpha)
    total = zeta(power, highest)
    for count in (highest, highest + highest // seen, 3 * highest):
        assert n.sf(count) == pytest.approx(float(zeta(power, count + 1) / total), rel=1e-9)
    mean = float(zeta(power - 1, highest) / total) if power > 2 else math.inf
    assert n.mean() == pytest.approx(mean, rel=1e-11)


@given(
    z=st.floats(0.01, 30) | st.floats(1, 1e18),
    length=st.integers(0, 10**7),
    shift=st.floats(0, 1e19),
)
def test_factorial_ratios_against_mpmath(z, length, shift):
    def exact(start):
        return mpmath.loggamma(start + length) - mpmath.loggamma(start)

    growth = float(exact(mpmath.mpf(z) + shift) - exact(mpmath.mpf(z)))
    close = {"rel": 1e-13, "abs": 1e-13}
    assert log_rising(z, length) == pytest.approx(float(exact(mpmath.mpf(z))), **close)
    assert log_rising_growth(z, length, shift) == pytest.approx(growth, **close)
    assert log_rising_growth(z, length, np.array([shift]))[0] == pytest.approx(growth, **close)


def test_a_peak_a_ten_millionth_as_wide_as_it_is_far():
    # The posterior is a gamma density, whose mean and variance are both its shape.
    n = hc.estimate(hc.Probes(10**13, 2**64, 2**64))
    assert (n.mean(), n.var()) == pytest.approx((1e13, 1e13), rel=1e-6)


def test_eighteen_digits_keep_their_last_one():
    # With nine tenths of the numbers seen, each further one is ten times less likely.
    highest = 999_999_999_999_999_989
    n = hc.estimate(hc.Serials.from_summary(highest // 10 * 9, highest))
    assert n.pmf([highest - 1, highest, highest + 1]) == pytest.approx([0, 0.9, 0.09])
    assert n.ppf([0.5, 0.95, 0.995]).tolist() == [highest, highest + 1, highest + 2]


@pytest.mark.parametrize(
    "log_likelihood",
    [
        lambda n: np.where(n % 2 == 0, -np.log(n), -np.inf),
        lambda n: np.where((n >= 2_345_678) & (n < 2_765_432), 0.0, -np.inf),
        lambda n: -np.abs(n - 1_234_567) / 50_000,
        lambda n: stats.binom.logpmf(1500, n, 0.001),
    ],
    ids=["even only", "window", "kink", "SciPy"],
)
def test_rough_likelihoods(log_likelihood):
    n = np.arange(1, 3_000_001)
    weights = np.exp(log_likelihood(n)) / n
    posterior = hc.estimate(hc.Likelihood(log_likelihood), prior=hc.PowerLaw(1, upper=3_000_000))
    cdf = np.cumsum(weights) / weights.sum()
    assert posterior.mean() == pytest.approx(n @ weights / weights.sum(), rel=1e-10)
    assert posterior.ppf(PROBABILITIES).tolist() == n[np.searchsorted(cdf, PROBABILITIES)].tolist()


@pytest.mark.parametrize("seen", [1, 2, 3, 8])
def test_a_likelihood_that_loses_its_digits_far_out(seen):
    def log_likelihood(n):
        return special.gammaln(n - seen + 1) - special.gammaln(n + 1)

    own = hc.estimate(hc.Likelihood(log_likelihood, lower=90))
    exact = hc.estimate(hc.Serials.from_summary(seen, 90))
    assert own.ppf(PROBABILITIES[:-1]).tolist() == exact.ppf(PROBABILITIES[:-1]).tolist()
    assert (own.mean(), own.std()) == pytest.approx((exact.mean(), exact.std()), rel=1e-6)


@pytest.mark.parametrize(
    "frozen",
    [
        stats.poisson(300),
        stats.poisson(2e5),
        stats.nbinom(3, 0.001),
        stats.randint(100, 70_001),
        stats.zipf(2.5),
        stats.betabinom(5000, 2, 3),
        stats.lognorm(0.5, scale=1000),
        stats.gamma(0.5, scale=500),
        stats.uniform(50, 999.5),
        stats.norm(5000, 100),
        stats.Normal(mu=5000, sigma=100),
    ],
    ids=lambda frozen: hc.estimate([90], prior=frozen).prior.describe(),
)
def test_scipy_priors(frozen):
    n = np.arange(90, 400_000)
    is_discrete = isinstance(getattr(frozen, "dist", None), stats.rv_discrete)
    weights = (frozen.pmf if is_discrete else frozen.pdf)(n) / n**3.0
    posterior = hc.estimate(hc.Serials([30, 60, 90], replace=True), prior=frozen)
    assert posterior.mean() == pytest.approx(n @ weights / weights.sum(), rel=1e-9)
    assert posterior.median() == n[np.searchsorted(np.cumsum(weights), weights.sum() / 2)]


def test_expectations_of_any_function():
    posterior = hc.estimate([30, 60, 90], prior=hc.Uniform(upper=5000))
    n = np.arange(90, 5001)
    pmf = 1 / (n * (n - 1.0) * (n - 2))
    pmf /= pmf.sum()
    assert posterior.expect(np.sin) == pytest.approx(np.sin(n) @ pmf, abs=1e-14)
    assert posterior.expect(math.log, 100, 200.5) == pytest.approx(np.log(n[10:111]) @ pmf[10:111])
    assert hc.estimate([60]).expect(lambda n: n) == math.inf
    assert hc.estimate([30, 60]).expect(lambda n: n * n) == math.inf
    assert hc.estimate([30, 60, 90]).expect(lambda n: n**3) == math.inf
    assert hc.estimate([30, 60, 90]).expect(np.exp) == math.inf


def test_log_evidence():
    n = np.arange(1, 1001.0)
    likelihood = np.where(n >= 90, 1 / np.maximum(n * (n - 1) * (n - 2), 1), 0)
    expected = math.log(likelihood @ (1 / n) / (1 / n).sum())
    for prior in (hc.PowerLaw(1, upper=1000), hc.Discrete(n, 1 / n)):
        assert hc.estimate([30, 60, 90], prior=prior).log_evidence == pytest.approx(
            expected, rel=1e-12
        )
    assert hc.estimate([30, 60, 90]).log_evidence is None
