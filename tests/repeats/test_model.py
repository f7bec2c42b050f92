"""The model of repeats against closed forms, published figures and simulation."""

import math
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats

import headcount as hc
from headcount._core.parameters import parameters_of
from headcount._repeats.model.abundance import CLASSES, FixedSizes, mixtures
from headcount._repeats.model.frequencies import ace, chao, rarefied
from headcount._repeats.model.kinds import Kinds, Novelty
from headcount._repeats.model.priors import FAMILIES, PRIORS

TAXIS = {1: 142, 2: 81, 3: 49, 4: 7, 5: 3, 6: 1}  # Carothers (1973): 420 in all.
RABBITS = {1: 43, 2: 16, 3: 8, 4: 6, 6: 2, 7: 1}  # Edwards and Eberhardt (1967): 135.

ABUNDANCES = {
    "equal": lambda rng, n: np.ones(n),
    "log-normal": lambda rng, n: rng.lognormal(0, 1, n),
    "Zipf-Mandelbrot": lambda rng, n: 1 / (np.arange(n) + 20),
    # The model has neither of these families.
    "Weibull": lambda rng, n: rng.weibull(0.8, n),
    "log-logistic": lambda rng, n: np.exp(rng.logistic(0, 0.6, n)),
}


def model_at(family, shape, log_scale):
    """Return the position of one of a family's shapes at a scale."""
    first = np.argmax(mixtures(None).family == list(FAMILIES).index(family))
    return np.array([first + 271 * shape + 200 + round(10 * log_scale)])


def test_gamma_abundances_give_negative_binomial_counts():
    shape, mean = 1 / np.linspace(0.15, 2.2, 24)[6] ** 2, math.exp(1.5)
    which, counts = model_at("gamma", 6, 1.5), stats.nbinom(shape, shape / (shape + mean))
    expected = -np.diff(counts.sf(CLASSES - 1), append=0)
    assert mixtures(None).chances[which[0]] == pytest.approx(expected, abs=1e-7)
    unseen_later = (1 + 7 * mean / shape) ** -shape
    assert mixtures(None).discovered(which, 7) == pytest.approx(counts.pmf(0) - unseen_later)


def test_log_normal_discoveries_match_quadrature():
    def integrand(u):
        rate = math.exp(u - 2)
        return stats.norm.pdf(u, scale=1.5) * (math.exp(-rate) - math.exp(-2.5 * rate))

    found = mixtures(None).discovered(model_at("log-normal", 9, -2), 2.5)
    assert found == pytest.approx(integrate.quad(integrand, -14, 14, points=[0, 2])[0])


def test_kinds_of_a_fixed_size_are_discovered_binomially():
    assert FixedSizes(0.1).discovered(np.array([2]), 4) == pytest.approx(0.9**3 - 0.6**3)


def test_kinds_are_a_mixture_of_negative_binomials_from_the_nearer_end():
    new, means, weights = np.arange(400), np.array([3.0, 80.0]), np.array([0.3, 0.7])
    expected = stats.nbinom.pmf(new[:, None], 25, 25 / (25 + means)) @ weights
    assert Kinds(10, means, weights, 25).pmf(10 + new) == pytest.approx(expected)
    assert Kinds(10, 1000 - means, weights, 25, 1000).pmf(1010 - new) == pytest.approx(expected)


@pytest.mark.parametrize("a", [0.5, 3.2, 40, 1e5])
@pytest.mark.parametrize("b", [0.5, 7.7, 300, 1e6])
def test_the_quantiles_of_novelty_are_those_of_its_beta(a, b):
    for levels in [0.001, 0.05, 0.5, 0.95, 0.999], [1e-9]:
        assert Novelty(a, b).ppf(levels) == pytest.approx(stats.beta.ppf(levels, a, b), rel=1e-9)


@pytest.mark.parametrize(("frequencies", "truth"), [(TAXIS, 420), (RABBITS, 135)])
def test_known_totals_are_held(frequencies, truth):
    low, high = hc.estimate(hc.Repeats.from_frequencies(frequencies)).interval()
    assert sum(frequencies.values()) < low <= truth <= high < 5 * truth


def test_classical_figures():
    assert round(chao(RABBITS)) == 134  # Chao (1987)
    assert chao({1: 5, 3: 1}) == 6 + 5 * 4 / 2
    assert hc.Repeats.from_frequencies(RABBITS).to_dict()["classical"]["good_turing"] == 43 / 142
    coverage = 99 / 142
    variation = 76 / coverage * (2 * 16 + 6 * 8 + 12 * 6 + 30 * 2 + 42) / (142 * 141) - 1
    assert ace(RABBITS | {40: 3}) == pytest.approx(3 + (76 + 43 * variation) / coverage)
    assert ace({1: 4, 11: 1}) is None
    assert rarefied({1: 2, 2: 4}, np.array([0, 0.5, 1])).tolist() == [0, 1 + 3, 6]


def held_in_simulation(rng, abundances):
    """Tell whether the 90% intervals hold the total, the kinds at 5 times, and the novelty."""
    kinds = round(10 ** rng.uniform(2, 3.5))
    shares = abundances(rng, kinds)
    shares /= shares.sum()
    draws = round(kinds * rng.uniform(0.5, 3))
    counts = rng.multinomial(draws, shares)
    repeats = hc.Repeats(counts)
    truths = [
        (hc.estimate(repeats), kinds),
        (repeats.extrapolate(5), np.count_nonzero(counts + rng.multinomial(4 * draws, shares))),
        (repeats.novelty, shares[counts == 0].sum()),
    ]
    return [answer.ppf(0.05) <= truth <= answer.ppf(0.95) for answer, truth in truths]


def test_intervals_hold_simulated_truths():
    rng = np.random.default_rng(1)
    held = np.array(
        [[held_in_simulation(rng, each) for _ in range(30)] for each in ABUNDANCES.values()]
    )
    assert held.mean(axis=(0, 1)).min() >= 0.85
    assert held[:, :, 0].mean(axis=1).min() >= 0.85


def test_twice_a_large_sample_agrees_with_good_and_toulmin():
    rng = np.random.default_rng(2)
    repeats = hc.Repeats(rng.poisson(rng.lognormal(-1, 1.5, 200_000)))
    new = -sum((-1) ** times * kinds for times, kinds in repeats.frequencies.items())
    assert repeats.extrapolate(2).median() - repeats.seen == pytest.approx(new, rel=0.03)


@pytest.mark.parametrize("size", [1, 2, 4])
def test_a_table_whose_rows_are_all_repeated_alike_is_counted(size):
    items = np.random.default_rng(3).permutation(np.repeat(np.arange(3000), size))
    total = hc.estimate(hc.Repeats.from_items(items[: items.size // 2], fraction=0.5))
    low, high = total.interval(0.99)
    assert 2800 < low <= 3000 <= high < 3200


def test_the_total_given_a_fraction_is_the_extrapolation_to_the_whole():
    repeats = hc.Repeats.from_frequencies(TAXIS, fraction="25%")
    counts, total = np.arange(283, 600), hc.estimate(repeats)
    assert total.pmf(counts) == pytest.approx(repeats.extrapolate(4).pmf(counts))
    assert total.pmf(counts) == pytest.approx(repeats.extrapolate(50).pmf(counts))
    assert total.missed.median() == total.median() - 283


@pytest.mark.parametrize("frequencies", [TAXIS, {1: 6000, 2: 9000, 3: 8000, 5: 4000}])
def test_more_sampling_never_lowers_a_quantile(frequencies):
    repeats = hc.Repeats.from_frequencies(frequencies)
    ends = [repeats.extrapolate(times).ppf([0.01, 0.5, 0.99]) for times in np.geomspace(1, 200, 12)]
    assert np.diff(ends, axis=0).min() >= 0


def test_nothing_is_unknown_at_once_the_sample_or_in_a_census():
    assert hc.Repeats([3, 1, 1]).extrapolate(1).support() == (3, 3)
    assert hc.estimate(hc.Repeats([3, 1, 1], fraction=1)).support() == (3, 3)


def test_the_total_is_the_average_of_its_families():
    total = hc.estimate(hc.Repeats.from_frequencies(RABBITS))
    average = sum(each.probability * each.posterior.cdf(150) for each in total.readings)
    assert total.cdf(150) == pytest.approx(average, abs=0.005)


def test_the_models_are_listed_and_can_be_weighted():
    usual = {row["model"]: row for row in hc.estimate(hc.Repeats.from_frequencies(RABBITS)).models}
    assert set(usual) == set(FAMILIES) - {"all unique", "fixed size"}
    assert sum(row["prior"] for row in usual.values()) == pytest.approx(1)
    repeats = hc.Repeats.from_frequencies(RABBITS, models={"gamma": 0.75, "log-normal": 0.25})
    two = {row["model"]: row for row in hc.estimate(repeats).models}

    def bayes_factor(rows):
        gamma, other = (rows[n]["probability"] / rows[n]["prior"] for n in ("gamma", "log-normal"))
        return gamma / other

    assert two["gamma"]["prior"] == pytest.approx(0.75)
    assert bayes_factor(two) == pytest.approx(bayes_factor(usual), rel=0.02)
    assert "gamma (0.75)" in repeats.methods()


def test_the_manual_has_the_priors_of_the_code():
    page = (Path(__file__).parents[2] / "docs/models/repeats.md").read_text()
    for name, weight in FAMILIES.items():
        assert f"| `{name}` | {weight:g} |" in page
    for each in parameters_of(PRIORS):
        assert f"| {each.meaning[4:].capitalize()} | {each.value:g} | {each.source} |" in page


@pytest.mark.parametrize("bots", [[50] * 50, [1000] * 3, [30], [40, 70, 200, 5000]])
@pytest.mark.parametrize("spread", [0, 1])
def test_a_few_huge_kinds_leave_the_rare_ones_as_they_were(bots, spread):
    rng = np.random.default_rng(4)
    users = rng.poisson(0.09 * rng.lognormal(0, spread, 50_000))
    alone, beside = (hc.Repeats([*users, *each], fraction=0.01) for each in ([], bots))
    levels = [0.05, 0.5, 0.95]
    expected = hc.estimate(alone).ppf(levels) + len(bots)
    assert hc.estimate(beside).ppf(levels) == pytest.approx(expected, rel=0.05)
    assert beside.fit.check.fits


def test_small_samples_of_equal_kinds_are_held():
    rng, held = np.random.default_rng(5), 0
    samples = [hc.Repeats(np.bincount(rng.integers(1000, size=200))) for _ in range(2000)]
    alike = Counter(tuple(each.frequencies.items()) for each in samples).most_common(45)
    for frequencies, runs in alike:
        low, high = hc.estimate(hc.Repeats.from_frequencies(dict(frequencies))).interval()
        held += runs * (low <= 1000 <= high)
    assert held >= 0.85 * sum(runs for _, runs in alike)


def normalised(weights):
    return np.array([float(each / sum(weights)) for each in weights])


def test_equal_abundances_give_the_occupancy_posterior():
    counts, prior = range(9, 200), hc.PowerLaw(1, upper=199)
    expected = normalised([Fraction(math.perm(n, 9), n**15) for n in counts])
    repeats = hc.Repeats([3, 2, 2, 2, 1, 1, 1, 1, 1], equal_abundance=True)
    assert hc.estimate(repeats, prior=prior).pmf(counts) == pytest.approx(expected)
    assert repeats.extrapolate(1e6).median() == pytest.approx(hc.estimate(repeats).median(), abs=1)


def test_equal_chances_of_presence_give_darrochs_posterior():
    matrix = [[1, 1, 1, 0, 0, 0], [0, 1, 0, 1, 1, 0], [1, 0, 0, 0, 0, 1]]
    counts, prior = range(6, 100), hc.PowerLaw(1, upper=99)
    ways = [Fraction(math.comb(n, 6), n * math.comb(n, 3) ** 2 * math.comb(n, 2)) for n in counts]
    repeats = hc.Repeats.from_incidence(matrix, equal_abundance=True)
    assert hc.estimate(repeats, prior=prior).pmf(counts) == pytest.approx(normalised(ways))


def test_unequal_kinds_refute_equal_abundances():
    counts = np.random.default_rng(6).geometric(0.2, 500)
    assert hc.Repeats(counts, equal_abundance=True).summary().startswith("No model of equally")
    assert hc.Repeats(counts).summary().startswith("About")
    rows = hc.repeats_groups({"site": ["a"] * 500, "count": counts}, "site", equal_abundance=True)
    assert [(row["seen"], row["fits"], row["median"]) for row in rows] == [(500, False, None)]


def test_presence_in_units_is_binomial():
    chance = -math.expm1(-math.exp(1.2) / 6)
    expected = -np.diff(stats.binom(6, chance).sf(CLASSES - 1), append=0)
    assert mixtures(6).chances[model_at("equal", 0, 1.2)[0]] == pytest.approx(expected)


def test_intervals_from_incidence_hold_simulated_truths():
    rng, held = np.random.default_rng(7), []
    for units in [3, 8] * 20:
        chances = rng.beta(1.5, 6, kinds := rng.integers(30, 300))
        low, high = hc.estimate(
            hc.Repeats.from_incidence(rng.random((units, kinds)) < chances)
        ).interval()
        held.append(low <= kinds <= high)
    assert np.mean(held) >= 0.85


def test_no_repeats_give_the_birthday_bound():
    repeats = hc.Repeats([1] * 23)
    assert math.exp(repeats.log_likelihood(np.array([365.0]))[0]) == pytest.approx(0.492703)
    least = next(n for n in range(23, 999) if math.perm(n, 23) / n**23 >= 0.1)
    assert repeats.bound().low == least
    with pytest.raises(hc.InputError, match=f"no repeats.*at least {least}"):
        hc.estimate(repeats)
    assert repeats.extrapolate(2).support() == (23, 46)


@pytest.mark.parametrize("huge", [[30], [50] * 5, [40, 5000]])
def test_huge_kinds_beside_no_repeats_only_add_to_the_birthday_bound(huge):
    repeats = hc.Repeats([1] * 23 + huge)
    least = next(n for n in range(23, 999) if math.perm(n, 23) / n**23 >= 0.1)
    assert repeats.bound().low == least + len(huge)
    with pytest.raises(hc.InputError, match="no repeats among the rare kinds"):
        hc.estimate(repeats)


def test_a_kind_that_is_in_every_unit_only_adds_to_the_bound():
    rare = np.repeat(np.eye(30), 2, axis=1)
    alone, beside = map(hc.Repeats.from_incidence, (rare, np.column_stack([rare, np.ones(30)])))
    assert beside.bound().low == alone.bound().low + 1


@pytest.mark.parametrize("once", [2, 8, 30])
@pytest.mark.parametrize("times", [4, 5, 10])
def test_the_only_kind_that_recurs_is_no_outlier(once, times):
    low, high = hc.estimate(hc.Repeats([1] * once + [3])).interval()
    assert low < hc.estimate(hc.Repeats([1] * once + [times])).median() < high


def test_repeats_combine_with_other_evidence():
    repeats, marks = hc.Repeats.from_frequencies(RABBITS), hc.Probes(140, 10**6, 10**6)
    assert hc.estimate(repeats, marks).median() == pytest.approx(140, abs=5)
    assert "the repeats" in hc.conflict(hc.estimate(hc.Repeats([40] * 30), marks))


@pytest.mark.parametrize(
    "frequencies", [{1: 2 * 10**7, 2: 3}, {10**9: 1, 1: 1}, {500: 10**6}, {2: 1}]
)
def test_extreme_samples_give_finite_answers(frequencies):
    repeats = hc.Repeats.from_frequencies(frequencies)
    later, total = repeats.extrapolate(10).median(), hc.estimate(repeats).median()
    assert repeats.seen <= later <= 10 * repeats.draws
    assert repeats.seen <= total < 10**16
    assert 0 < repeats.novelty.median() < 1
