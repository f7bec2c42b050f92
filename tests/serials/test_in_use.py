"""The count in use, the weights of the models, and the closed forms behind both figures."""

import math

import numpy as np
import pytest
from scipy import special, stats

import headcount as hc
from contract import Contract
from headcount._serials.model.mixture import Components, Mixture
from headcount._serials.model.priors import MODELS, PRIORS
from headcount._serials.model.runs import log_even
from headcount._serials.model.weighing import weigh

LEVELS = [0.05, 0.5, 0.95]
SAMPLES = [
    [19, 40, 42, 60, 504],
    [203, 217, 250],
    [2200, 2300],
    [3, 28, 53, 128, 178, 403],
    [734_519, 734_802, 735_377, 735_420, 735_991],
    [*range(100, 140, 3), *range(5201, 5290, 4)],
]


class TestInUse(Contract):
    @pytest.fixture(params=[[30, 60, 90], SAMPLES[-1]])
    def distribution(self, request):
        return hc.estimate(request.param).in_use


@pytest.mark.parametrize(
    ("serials", "truth"), [([25, 47, 55, 105, 115], 72), ([41, 54, 59], 20), ([30, 60, 90], 113)]
)
def test_it_holds_counts_that_the_textbook_rules_out(serials, truth):
    low, high = hc.estimate(serials).in_use.interval()
    assert low <= truth <= high


@pytest.mark.parametrize("stated", [{"detect": False}, {"first": 1, "step": 1, "gaps": False}])
def test_a_numbering_stated_in_full_has_one_figure(stated):
    posterior = hc.estimate(hc.Serials([30, 60, 90], **stated))
    assert posterior.in_use is posterior
    assert "in use" not in posterior.summary()


def test_priors_and_other_evidence_multiply_it():
    serials, probes = [41, 54, 59], hc.Probes(hits=3, tries=100, space=1000)
    counts = np.arange(1.0, 1001)
    likelihood = hc.estimate(serials).in_use.pmf(counts) * counts
    weights = likelihood * np.exp(probes.log_likelihood(counts.clip(probes.lower, probes.upper)))
    weights *= probes.allows(counts)
    prior = hc.Uniform(upper=1000)
    for posterior in (
        hc.estimate(serials, probes, prior=prior).in_use,
        hc.estimate(serials).in_use.with_prior(prior).update(probes),
        hc.estimate(probes, prior=prior).update(serials).in_use,
    ):
        assert posterior.pmf(counts) == pytest.approx(weights / weights.sum())


def test_more_serials_update_it_as_if_given_at_once():
    later = hc.estimate([41, 54, 59]).in_use.update([44, 52])
    assert repr(later) == repr(hc.estimate([41, 54, 59], [44, 52]).in_use)
    assert later.in_use is later


def test_repeats_reveal_that_few_numbers_are_in_use():
    rng = np.random.default_rng(0)
    things = rng.choice(400, 100, replace=False) + 1
    low, high = hc.estimate(hc.Serials(rng.choice(things, 150), replace=True)).in_use.interval(0.99)
    assert low <= 100 <= high < 150


@pytest.mark.parametrize("serials", [[3001, 21_966, 22_000], [2200, 2300]])
def test_round_serials_are_not_taken_for_tiny_blocks(serials):
    assert hc.estimate(serials).median() > 1000


@pytest.mark.parametrize(
    "serials", [[9208, 9925, 9999], [999, 1040, 1100], [1000, 1040, 1101], [5079, 5140, 5233, 5299]]
)
def test_moving_a_serial_by_one_hardly_moves_either_figure(serials):
    before = hc.estimate(serials)
    for at in range(len(serials)):
        moved = [each + (place == at) for place, each in enumerate(serials)]
        if math.gcd(*np.diff(serials)) == math.gcd(*np.diff(moved)):
            after = hc.estimate(moved)
            for one, other in (before, after), (before.in_use, after.in_use):
                counts = one.ppf(np.linspace(0.02, 0.98, 25))
                assert np.abs(one.cdf(counts) - other.cdf(counts)).max() < 0.2


def test_the_models_can_be_listed_and_weighed():
    serials = [203, 217, 250]
    even = hc.estimate(hc.Serials(serials, models={"plain": 0.5, "blocks": 0.5}))
    table = even.models
    assert sorted(table["model"]) == ["blocks", "plain"]
    assert table["prior"].tolist() == pytest.approx([0.5, 0.5])
    assert table["probability"].sum() == pytest.approx(1)
    assert hc.estimate(hc.Serials(serials, models={"plain": 1})).median() == 314
    with pytest.raises(hc.InputError, match="late start"):
        hc.Serials(serials, models={"late": 1})


def test_the_evidence_of_a_plain_series_is_a_beta_function():
    gaps, totals = np.array([1.0, 3, 20, 20, 500]), np.array([1.0, 90, 20, 1e4, 1e9])
    assert log_even(gaps, totals) == pytest.approx(
        special.betaln(gaps, totals - gaps + 1), abs=0.01
    )
    weighed = weigh(np.array([31, 60, 94]), [3])
    plain = weighed.log_evidence + np.log(weighed.models[:, 0] / PRIORS.weights[0])
    assert plain == pytest.approx(special.betaln(3, 92), abs=0.01)


def test_blocks_agree_with_the_formula_on_the_models_page():
    serials, p = np.array([4130, 4141, 4163, 4168, 9440, 9449]), PRIORS
    gaps = np.sort(np.diff(serials))[::-1]
    n, total = len(gaps), 0.0
    after = serials[1:][np.argsort(-np.diff(serials))] % 100
    lead = np.where(after < 80, np.exp(-after / p.round_lead), 0)
    roundness = (1 + 100 * lead / (p.early + p.round_lead * -math.expm1(-80 / p.round_lead))) / 2
    for j in range(1, n):
        logs, c, within = np.log(gaps[:j]), n - j, gaps[j:].sum()
        ends, variance = 2 * j + 2, p.hole_spread**2 / j
        own, implied = (
            math.log(within / c),
            logs.mean() - math.log(p.hole_size * (c + ends) / (j + 1)),
        )
        t = stats.t(3, own, math.sqrt(variance + 1 / c))
        scatter = stats.multivariate_t(np.zeros(j), p.hole_spread**2 * np.eye(j), df=3)
        # Integrating the mean out of that leaves the law of the differences.
        means = np.linspace(-60, 60, 6001)
        differences = np.trapezoid(scatter.pdf(logs - logs.mean() + means[:, None]), means)
        weight = 4 / (3 * variance) / (1 + (own - implied) ** 2 / 3 / (variance + 1 / c))
        spacing = math.exp((c * own + weight * implied) / (c + weight))
        beyond = ends * (spacing - 1 + 1 / (c + 2))
        unseen = within - c + beyond + 0.5
        error = (beyond / unseen) ** 2 * (1 / (c + weight) + 1 / ends + 1 / beyond)
        spread = math.sqrt(error + (p.hole_error * (j + 1) / (n + 1)) ** 2 + p.count_spread**2)
        size = stats.norm.pdf(math.log((unseen + n) / p.block_count), 0, spread)
        start = 1 + serials[0] + spacing
        total += (
            1 / (j + 1) / math.comb(n, j) / sum(1 / (i + 1) for i in range(1, n + 1))
            * special.beta(c, within - c + 1) * t.pdf(implied) * differences / gaps[:j].prod()
            * roundness[:j].prod() * size * math.sqrt(2 * math.pi) * p.count_spread
            * p.start_size / start / (p.start_size + math.log(start)) ** 2
        )  # fmt: skip
    weighed = weigh(serials, [len(serials)], first="unknown", step=1, gaps=True, strays=False)
    found = math.exp(weighed.log_evidence[0]) / PRIORS.weights[MODELS.index("blocks")]
    # The sum above leaves out the reading in which every gap is a hole.
    assert found * (1 - PRIORS.weights[-1]) == pytest.approx(total, rel=0.05, abs=0)


@pytest.mark.parametrize("first", [1, "unknown"])
@pytest.mark.parametrize(
    ("seen", "covered"), [(2, 60), (5, 5000), (20, 100), (20, 25), (50, 10**12)]
)
def test_a_run_in_closed_form_is_close_to_the_exact_posterior(seen, covered, first):
    exact = hc.estimate(hc.Serials([*range(1, seen), covered], first=first, detect=False))
    unknown = np.array([first == "unknown"], dtype=float)
    parts = Components.of_run(np.array([float(covered)]), seen - unknown, unknown)
    mixture = Mixture(np.zeros(1, int), np.ones(1), Components(*np.broadcast_arrays(*parts)))
    counts = exact.ppf(np.linspace(0.01, 0.99, 50)).astype(float)
    error = np.abs(mixture.cdf(counts[None])[0] - exact.cdf(counts)).max()
    assert error < (0.01 if covered > 4 * seen else 0.06)


@pytest.mark.parametrize("serials", SAMPLES)
def test_the_closed_forms_agree_with_plain_summation(serials):
    for posterior in (n := hc.estimate(serials)), n.in_use:
        summed = posterior.with_prior(hc.PowerLaw(1, upper=10**30))
        assert posterior.ppf(LEVELS).tolist() == summed.ppf(LEVELS).tolist()
        chances = [sorted(each.probability for each in n.readings) for n in (posterior, summed)]
        assert chances[0] == pytest.approx(chances[1])
        if math.isfinite(posterior.mean()):
            assert posterior.mean() == pytest.approx(summed.mean(), rel=1e-4)


def test_many_samples_at_once_equal_each_alone():
    weighed = weigh(np.concatenate(SAMPLES), list(map(len, SAMPLES)))
    alone = list(map(hc.estimate, SAMPLES))
    assert weighed.issued().quantiles(LEVELS).tolist() == [n.ppf(LEVELS).tolist() for n in alone]
    in_use = weighed.in_use()
    assert in_use.quantiles(LEVELS).tolist() == [n.in_use.ppf(LEVELS).tolist() for n in alone]
