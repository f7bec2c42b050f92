"""The checks that every distribution faces.

Subclass `Contract` as ``Test...`` and give it a fixture named ``distribution``.
"""

import math

import numpy as np
import pytest
from scipy import integrate

from headcount import InputError

PROBABILITIES = np.array([0.001, 0.05, 0.25, 0.5, 0.75, 0.95, 0.999])


def is_discrete(distribution):
    return hasattr(distribution, "pmf")


def density(distribution, x):
    return distribution.pmf(x) if is_discrete(distribution) else distribution.pdf(x)


def below(distribution, x):
    """P(X < x)."""
    return distribution.cdf(x) - (distribution.pmf(x) if is_discrete(distribution) else 0)


class Contract:
    def test_all_mass_is_within_the_support(self, distribution):
        low, high = distribution.support()
        assert low <= distribution.ppf(0) <= distribution.ppf(0.001)
        assert distribution.ppf(0.999) <= distribution.ppf(1) <= high
        assert distribution.cdf(high) == pytest.approx(1, abs=1e-12)
        assert distribution.sf(high) == pytest.approx(0, abs=1e-12)
        assert distribution.cdf([-math.inf, math.inf]).tolist() == [0, 1]
        if math.isfinite(low):
            outside = low - 1 - abs(low)
            assert (distribution.cdf(outside), distribution.sf(outside)) == (0, 1)
            assert density(distribution, outside) == 0

    def test_cdf_and_sf_are_complements_with_matching_logs(self, distribution):
        x = distribution.ppf(PROBABILITIES)
        cdf, sf = distribution.cdf(x), distribution.sf(x)
        assert cdf + sf == pytest.approx(1, abs=1e-10)
        assert np.exp(distribution.logcdf(x)) == pytest.approx(cdf, rel=1e-9)
        assert np.exp(distribution.logsf(x)) == pytest.approx(sf, rel=1e-9)
        log_density = distribution.logpmf if is_discrete(distribution) else distribution.logpdf
        assert np.exp(log_density(x)) == pytest.approx(density(distribution, x), rel=1e-9)

    def test_quantile_is_the_least_value_that_reaches_p(self, distribution):
        x = distribution.ppf(PROBABILITIES)
        assert (np.diff(x) >= 0).all()
        assert (distribution.cdf(x) >= PROBABILITIES - 1e-9).all()
        assert (below(distribution, x) <= PROBABILITIES + 1e-9).all()
        assert distribution.median() == pytest.approx(x[3], rel=1e-12)

    def test_scalars_and_arrays_agree(self, distribution):
        p = PROBABILITIES[:6].reshape(2, 3)
        x = distribution.ppf(p)
        assert x.shape == distribution.cdf(x).shape == density(distribution, x).shape == (2, 3)
        one = distribution.ppf(float(p[1, 1]))
        assert isinstance(one, int | float)
        assert one == pytest.approx(x[1, 1], rel=1e-12)
        assert isinstance(distribution.cdf(one), float)
        assert distribution.cdf(one) == pytest.approx(distribution.cdf(x)[1, 1], rel=1e-9)

    def test_density_adds_up_to_the_cdf(self, distribution):
        low, high = distribution.ppf(0.3), distribution.ppf(0.6)
        if not is_discrete(distribution):
            total = integrate.quad(distribution.pdf, low, high, epsabs=1e-8, full_output=1)[0]
            assert total == pytest.approx(0.3, abs=1e-6)
        else:
            stop = distribution.ppf(min(distribution.cdf(low) + 1e-12, 1))
            steps = distribution.cdf(stop) - distribution.cdf(low)
            assert steps == pytest.approx(distribution.pmf(stop) * (stop > low), abs=1e-11)

    def test_mode_is_at_least_as_dense_as_any_quantile(self, distribution):
        others = density(distribution, distribution.ppf(np.linspace(0.01, 0.99, 50)))
        assert density(distribution, distribution.mode()) >= others.max() * (1 - 1e-9)

    @pytest.mark.parametrize("prob", [0.5, 0.9])
    def test_intervals_hold_their_probability_and_the_hdi_is_shortest(self, distribution, prob):
        widths = {}
        for kind in ("equal-tailed", "hdi", "upper"):
            low, high = interval = distribution.interval(prob, kind)
            assert interval.mass >= prob - 1e-9
            held = distribution.cdf(high) - below(distribution, low)
            assert interval.mass == pytest.approx(held, abs=1e-9)
            widths[kind] = high - low
        assert widths["hdi"] <= min(widths.values()) * (1 + 1e-9)

    def test_moments_agree_with_the_quantiles(self, distribution):
        mean, std, median = distribution.mean(), distribution.std(), distribution.median()
        assert not math.isnan(mean)
        assert std**2 == pytest.approx(distribution.var(), rel=1e-12)
        if math.isinf(mean):
            assert std == math.inf
        elif math.isfinite(std):
            # Midpoints in probability, spaced to reach far into both tails.
            edges = 1 / (1 + np.exp(-np.linspace(-25, 25, 4001)))
            gaps = np.array(distribution.ppf((edges[1:] + edges[:-1]) / 2) - median, dtype=float)
            rounding = 1e-15 * abs(mean)
            assert np.diff(edges) @ gaps == pytest.approx(mean - median, abs=0.02 * std + rounding)
            spread = np.diff(edges) @ (gaps - np.diff(edges) @ gaps) ** 2
            assert math.sqrt(spread) == pytest.approx(std, rel=0.05, abs=1e-12)

    def test_samples_follow_the_cdf_and_the_seed(self, distribution):
        draws = distribution.sample(2000, rng=1)
        assert (draws == distribution.sample(2000, rng=np.random.default_rng(1))).all()
        assert distribution.sample((2, 3), rng=1).shape == (2, 3)
        for x in distribution.ppf([0.1, 0.5, 0.9]):
            assert (draws <= x).mean() == pytest.approx(distribution.cdf(x), abs=0.04)

    def test_bad_arguments_are_refused(self, distribution):
        for call in (
            lambda: distribution.ppf(1.5),
            lambda: distribution.ppf(math.nan),
            lambda: distribution.cdf(math.nan),
            lambda: distribution.interval(90),
            lambda: distribution.interval(0.9, "widest"),
        ):
            with pytest.raises(InputError):
                call()

    def test_it_is_immutable(self, distribution):
        with pytest.raises(AttributeError):
            distribution.anything = 1

    def test_it_shows_itself(self, distribution):
        assert "object at" not in repr(distribution)
        assert "<" in distribution._repr_html_()
        assert "nan" not in distribution.summary().lower().split()

    @pytest.mark.parametrize("kind", ["density", "cdf"])
    def test_its_plot_shows_the_interval(self, distribution, kind):
        ax = distribution.plot(kind=kind)
        first, last = ax.get_xlim()
        low, high = map(float, distribution.interval())
        assert first <= low <= high <= last
        assert all(np.isfinite(line.get_ydata()).all() for line in ax.lines)

    def test_named_losses_give_the_named_estimates_or_are_refused(self, distribution):
        assert distribution.decide("zero-one") == distribution.mode()
        for loss, costs, moment, best in (
            ("squared", {}, distribution.var(), distribution.mean()),
            ("absolute", {}, distribution.mean(), distribution.median()),
            ("absolute", {"too_low": 19}, distribution.mean(), distribution.ppf(0.95)),
        ):
            if math.isfinite(moment):
                assert distribution.decide(loss, **costs) == best
            else:
                with pytest.raises(InputError, match="infinite expected loss"):
                    distribution.decide(loss, **costs)

    def test_expected_squared_loss_is_variance_plus_squared_bias(self, distribution):
        guess = float(distribution.ppf(0.8))
        expected = distribution.var() + (distribution.mean() - guess) ** 2
        assert distribution.expected_loss(guess, "squared") == pytest.approx(expected, rel=1e-6)

    def test_a_falling_transformation_mirrors_it(self, distribution):
        mirrored = distribution.transform(lambda x: -2 * x)
        x = np.array(distribution.ppf(PROBABILITIES), dtype=float)
        # A function sees floats, and beyond 2**53 one float stands for many counts.
        blur = 1e-15 * np.abs(x) * (np.abs(x) > 2**53)
        least, most = below(distribution, x - blur), below(distribution, x + blur)
        assert (least - 1e-9 <= mirrored.sf(-2 * x)).all()
        assert (mirrored.sf(-2 * x) <= most + 1e-9).all()
        stretch = 1 if is_discrete(distribution) else 2
        merged = 2 * blur * density(distribution, x) + 1e-14 * (blur > 0)
        gap = density(mirrored, -2 * x) * stretch - density(distribution, x)
        assert (np.abs(gap) <= 1e-8 * density(distribution, x) + merged).all()
        assert mirrored.mean() == pytest.approx(-2 * distribution.mean(), rel=1e-8, abs=1e-12)
