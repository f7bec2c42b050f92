"""The models behind the default answer, against exact sums and simulated populations."""

import json
from itertools import product

import numpy as np
import pytest
from scipy import interpolate, special, stats

import headcount as hc
from headcount._recapture.model.base import Spline
from headcount._recapture.model.hazards import fit_hazards

HEPATITIS_LIKE = {"100": 70, "010": 55, "001": 60, "110": 20, "101": 18, "011": 17, "111": 30}


def model(evidence, name):
    return next(each for _, each in evidence.models() if each.name == name)


def simulate(size, occasions, log_odds, *, spread=0.0, response=0.0):
    rng, histories = np.random.default_rng(3), np.zeros((size, occasions), bool)
    own = log_odds + spread * rng.normal(size=size)
    for at in range(occasions):
        chances = special.expit(own + rng.normal(0, 0.15) + response * histories.any(axis=1))
        histories[:, at] = rng.random(size) < chances
    return histories


def turnover(occasions, survival):
    """Return the catches of half of 200 individuals, some of which are replaced each time."""
    rng, alive, catches = np.random.default_rng(3), np.arange(200), []
    for at in range(1, occasions + 1):
        catches.append(set(alive[rng.random(200) < 0.5].tolist()))
        alive = np.where(rng.random(200) < survival, alive, np.arange(200) + 200 * at)
    return catches


@pytest.mark.parametrize("counts", [(23, 19, 4), (60, 50, 15), (40, 45, 30)])
def test_dependent_samples_match_the_noncentral_hypergeometric(counts):
    marked, caught, both = counts
    n, overlaps = np.arange(marked + caught - both, 4001), np.arange(min(marked, caught) + 1)
    central = np.exp(stats.hypergeom.logpmf(overlaps, n[:, None], marked, caught))
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    tilts = np.exp(np.outer(overlaps - both, 0.6 + 0.7 * nodes))
    total = np.cumsum(central[:, both] / (central @ tilts).T * weights[:, None] / n, axis=1).sum(0)
    exact = n[np.searchsorted(total / total[-1], [0.05, 0.5, 0.95])]
    dependent = model(hc.Recaptures.from_counts(*counts), "unequal catchability")
    found = hc.estimate(dependent, prior=hc.PowerLaw(1, upper=4000)).ppf([0.05, 0.5, 0.95])
    assert found == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize(
    ("name", "pair_sd"), [("unequal catchability", 0), ("dependent lists", 0.5)]
)
def test_log_linear_models_match_a_sum_over_all_tables(name, pair_sd):
    patterns = {"100": 5, "010": 4, "001": 3, "110": 2, "101": 2, "011": 1, "111": 3}
    overlaps = np.array(list(product(range(11), repeat=4)))
    alone = [12, 10, 9] - overlaps @ [[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]]
    tables = np.hstack([overlaps, alone])[(alone >= 0).all(axis=1)]
    seen = tables.tolist().index([2, 2, 1, 3, 5, 4, 3])

    z = stats.norm.ppf(stats.qmc.Sobol(7, rng=1).random(2048))
    variance = np.where(z[:, :1] > 0, 0.3, 1.2)
    first, second = ((1 + 0.5 * z[:, 1:2] + 0.5 * z[:, 2:4]) / (1 / variance + 2 / 3)).T
    pairs = pair_sd * z[:, 4:].T
    tilts = np.exp(tables[:, :4] @ [*(first + pairs), 2 * first + second + pairs.sum(axis=0)])
    sizes, exact = np.array([24.0, 35, 60, 150]), []
    for size in sizes:
        cells = np.column_stack([tables, size - tables.sum(axis=1)])
        ways = special.softmax(-special.gammaln(cells + 1).sum(axis=1))
        exact.append(
            np.log(np.mean(ways[seen] * tilts[seen] / (ways @ tilts))) - np.log(ways[seen])
        )
    evidence = hc.Recaptures(patterns)
    found = model(evidence, name).log_likelihood(sizes)
    found -= model(evidence, "equal catchability").log_likelihood(sizes)
    assert found == pytest.approx(exact, abs=0.3)


def test_the_spline_matches_scipys():
    knots, x = np.array([0, 0.01, 0.5, 2, 2.1, 6]), np.linspace(0, 6, 200)
    ours = Spline(knots, np.sin(knots))
    ends = [(2, curvature) for curvature in ours._curvatures[[0, -1]]]
    cubic = interpolate.CubicSpline(knots, np.sin(knots), bc_type=ends)
    assert ours(x) == pytest.approx(cubic(x), abs=1e-9)
    assert Spline(knots, knots**2)(x) == pytest.approx(x**2)


def test_the_hazard_regression_matches_a_plain_grid():
    at_risk, caught = (
        np.array([[90.0, 0], [60, 30], [42, 48]]),
        np.array([[30, 0], [18, 5], [11, 9]]),
    )
    term, step = np.array([0, 0.7]), 0.05
    a, b, u = np.ix_(np.arange(-4, 1, step), np.arange(-5, 5, step), np.arange(-2, 2, step))
    total = np.exp(a - np.exp(a)) * stats.norm.pdf(b) * step**2
    for trials, hits in zip(at_risk, caught, strict=True):
        hazard = np.exp((a + u)[..., None] + b[..., None] * term)
        chance = np.exp(np.log(-np.expm1(-hazard)) @ hits - hazard @ (trials - hits))
        total = total * (chance * stats.norm.pdf(u, 0, 0.3) * step).sum(axis=2, keepdims=True)
    terms = np.broadcast_to(term[:, None], (1, 3, 2, 1))
    fit = fit_hazards(at_risk[None], caught, np.zeros((1, 3, 2)), terms, np.array([0.3]), shape=1)
    assert fit.log_marginal.item() == pytest.approx(np.log(total.sum()), abs=0.02)


@pytest.mark.parametrize(
    ("size", "occasions", "options", "name"),
    [
        (30_000, 4, {"spread": 1}, "unequal catchability"),
        (800, 30, {"spread": 1.5}, "unequal catchability"),
        (3000, 7, {"response": -1}, "trap-shy"),
        (3000, 7, {"response": 1}, "trap-happy"),
    ],
)
def test_the_right_model_recovers_the_count_that_the_textbook_misses(
    size, occasions, options, name
):
    histories = simulate(size, occasions, -1.2, **options)
    n = hc.estimate(hc.Recaptures(histories))
    assert n.readings[0].model.name == name
    assert size / 1.4 < n.ppf(0.025) <= size <= n.ppf(0.975) < size * 1.4
    low, high = hc.estimate(n.evidence[0].textbook).interval(0.99)
    assert not low <= size <= high


def test_shyness_is_found_where_unequal_catchability_masks_it():
    n = hc.estimate(hc.Recaptures(simulate(3000, 7, -1.2, spread=1, response=-1)))
    assert n.readings[0].model.name == "unequal catchability with a trap response"
    assert n.ppf(0.025) <= 3000 <= n.ppf(0.975)


@pytest.mark.parametrize(("occasions", "log_odds"), [(6, 2), (12, 3), (30, 4)])
def test_when_all_are_nearly_always_caught_none_are_missed(occasions, log_odds):
    assert hc.estimate(hc.Recaptures(simulate(300, occasions, log_odds))).ppf(0.95) <= 301


@pytest.mark.parametrize("options", [{}, {"spread": 1}, {"response": -1}])
def test_a_schnabel_table_holds_the_count_without_the_histories(options):
    histories = simulate(2000, 7, -1.2, **options)
    recaptured = (histories & (histories.cumsum(axis=1) > 1)).sum(axis=0)
    n = hc.estimate(hc.Recaptures.from_schnabel(histories.sum(axis=0), recaptured))
    assert 2000 / 1.5 < n.ppf(0.025) <= 2000 <= n.ppf(0.975) < 2000 * 2
    fitted = n.plot(kind="fit").lines[0].get_ydata()
    assert fitted == pytest.approx(recaptured, abs=3 * recaptured.max() ** 0.5)


def test_lists_that_copy_from_each_other_are_found_out():
    lists = simulate(3000, 4, -1)
    lists[:1200, 1] = lists[:1200, 0]
    n = hc.estimate(hc.Recaptures(lists))
    assert n.readings[0].model.name == "dependent lists"
    assert n.ppf(0.05) <= 3000 <= n.ppf(0.95)


@pytest.mark.parametrize("name", ["equal catchability", "unequal catchability", "dependent lists"])
def test_the_order_of_lists_matters_only_to_a_trap_response(name):
    backwards, n = (
        {key[::-1]: count for key, count in HEPATITIS_LIKE.items()},
        np.array([400.0, 900]),
    )
    one, other = (model(hc.Recaptures(each), name) for each in (HEPATITIS_LIKE, backwards))
    assert np.diff(one.log_likelihood(n)) == pytest.approx(
        np.diff(other.log_likelihood(n)), abs=1e-3
    )


def test_the_answer_gives_the_weights_the_fit_and_the_missed(run, tmp_path):
    path = tmp_path / "lists.csv"
    path.write_text("ch,freq\n" + "".join(f"{key},{n}\n" for key, n in HEPATITIS_LIKE.items()))
    answer = json.loads(run("recapture", path, "--json").stdout)
    assert sum(each["probability"] for each in answer["readings"]) == pytest.approx(1)
    assert [row["seen"] for row in answer["fit"]] == [185, 55, 30]
    assert [row["fitted"] for row in answer["fit"]] == pytest.approx([185, 55, 30], rel=0.2)
    assert answer["missed"]["median"] == answer["median"] - 270
    textbook = hc.estimate(hc.Recaptures(path).textbook)
    assert answer["textbook"]["median"] == textbook.median() < answer["median"]
    picture = hc.estimate(hc.Recaptures(path, equal_catchability=True)).plot(kind="fit")
    assert [bar.get_height() for bar in picture.patches] == [185, 55, 30]


@pytest.mark.parametrize("occasions", [6, 12])
def test_an_open_population_gets_no_count(occasions):
    with pytest.raises(hc.Question, match=r"not closed.*Jolly-Seber.\n.*closed=True"):
        hc.Recaptures(turnover(occasions, 0.6))
    assert hc.Recaptures(turnover(occasions, 0.6), closed=True).occasions == occasions
    assert hc.Recaptures(turnover(occasions, 1)).closure == "closed"


def test_four_occasions_refute_closure_only_if_they_are_known_to_be_times():
    catches = turnover(4, 0.5)
    assert "may not be closed" in " ".join(hc.estimate(hc.Recaptures(catches)).summary().split())
    rows = [(tag, year) for year, tags in enumerate(catches, 2020) for tag in tags]
    with pytest.raises(hc.InputError, match="not closed"):
        hc.Recaptures(dict(zip(["tag", "year"], zip(*rows, strict=True), strict=True)))
