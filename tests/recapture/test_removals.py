"""Removal catches against closed forms and simulated streams."""

import json
import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import headcount as hc

CATCHES = [72, 56, 46, 30, 24]


@pytest.mark.parametrize("catches", [CATCHES, [9, 3, 1], [20, 0, 0], [3000, 1000]])
def test_equal_catchability_matches_the_beta_integral(catches):
    total = sum(catches)
    n = np.arange(total, 10 * total + 1)
    escapes = (n[:, None] - np.cumsum(catches)).sum(axis=1)
    logs = special.gammaln(n + 1) - special.gammaln(n - total + 1)
    logs += special.betaln(total + 1, escapes + 1)
    evidence = hc.Removals(catches, equal_catchability=True)
    posterior = hc.estimate(evidence, prior=hc.Uniform(upper=10 * total))
    assert posterior.cdf(n) == pytest.approx(np.cumsum(special.softmax(logs)), abs=0.005)


def test_effort_matches_quadrature():
    catches, effort = np.array([40, 11, 25]), np.array([2, 1, 3])

    def chance(q, n):
        left = n - np.cumsum(catches) + catches
        return stats.binom.pmf(catches, left, -np.expm1(-q * effort / 2)).prod() * math.exp(-q)

    exact = [math.log(integrate.quad(chance, 0, 2, (n,), epsabs=0)[0]) for n in (90, 120, 300)]
    evidence = hc.Removals(catches, effort, equal_catchability=True)
    assert evidence.log_likelihood(np.array([90.0, 120, 300])) == pytest.approx(exact, abs=0.02)


def test_the_published_estimate():
    assert hc.estimate(hc.Removals(CATCHES, equal_catchability=True)).mode() == pytest.approx(
        298, rel=0.01
    )


def test_the_darters(shared):
    darters = hc.Removals.from_file(shared / "data" / "removal_darters.csv")
    low, high = hc.estimate(darters).interval()
    assert darters.carle_strub == pytest.approx(897, abs=1)
    assert low <= 1151 <= high


def test_the_default_recovers_the_count_when_the_easiest_go_first():
    rng = np.random.default_rng(1)
    catches = np.bincount(np.minimum(rng.geometric(rng.beta(2, 4, 5000)), 7))[1:7]
    low, high = hc.estimate(hc.Removals(catches)).interval()
    assert hc.estimate(hc.Removals(catches).textbook).ppf(0.999) < 5000
    assert sum(catches) <= low <= 5000 <= high < 7000


def test_the_chance_that_none_remain():
    n = hc.estimate(hc.Removals([20, 3, 0, 0]))
    assert n.support()[0] == 23
    assert n.missed.pmf(0) == n.pmf(23) > 0.5


@pytest.mark.parametrize("catches", [[10, 20, 30], [15, 15, 15]])
def test_catches_that_do_not_fall_give_a_lower_bound(run, catches):
    bound = hc.Removals(catches).bound()
    assert sum(catches) < bound.low < bound.high == math.inf
    with pytest.raises(hc.InputError, match=f"at least {bound.low}"):
        hc.estimate(hc.Removals(catches))
    answer = json.loads(run("removal", *catches, "--json").stdout)
    assert (answer["median"], answer["low"]) == (None, bound.low)
    assert bound.plot().get_ylabel() == "Relative likelihood"
    assert hc.Removals(catches, [1, 4, 16]).bound() is None


@pytest.mark.parametrize(
    "columns",
    [
        {"fish": CATCHES},
        dict(zip(["first", "second", "third", "fourth", "final"], zip(CATCHES), strict=True)),
        {f"pass{at + 1}": [CATCHES[at]] for at in (1, 0, 4, 2, 3)},
        {
            "year": [2024],
            **dict(zip(["1st", "2nd", "3rd", "4th", "5th"], zip(CATCHES), strict=True)),
        },
        {"pass": [5, 4, 3, 2, 1], "caught": CATCHES[::-1], "effort (min)": ["20,5"] * 5},
        {"date": [f"2025-05-0{day}" for day in (9, 7, 4, 2, 1)], "catch": CATCHES[::-1]},
        {"site": ["weir"], **{f"pass {at}": [n] for at, n in enumerate([*CATCHES, None], 1)}},
    ],
)
def test_tables(columns):
    assert repr(hc.Removals.from_file(columns)) == f"Removals({CATCHES})"


def test_a_row_for_each_animal():
    passes = np.random.default_rng(1).permutation(np.repeat([1, 2, 3, 4, 5], CATCHES))
    fish = {"Pass no.": passes, "length": 60 + np.arange(passes.size)}
    assert repr(hc.Removals.from_file(fish, column="Pass no.")) == f"Removals({CATCHES})"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hc.Removals([0, 0]), "no catch"),
        (lambda: hc.Removals("passes.csv"), "from_file"),
        (lambda: hc.Removals([5, -1]), "occasion 2 is -1"),
        (lambda: hc.Removals([5, 2], [1, 0]), "effort of pass 2"),
        (lambda: hc.Removals([5, 2], [1, math.nan]), "effort of pass 2"),
        (lambda: hc.Removals.from_file({"catch": [9, 4], "effort": ["2", "?"]}), "effort in row 2"),
        (lambda: hc.Removals.from_file({"a": [9, 4], "b": [7, 1]}), "column="),
        (lambda: hc.Removals.from_file({"pass": [1, 2, 3]}), "holds catches"),
        (lambda: hc.Removals.from_file({"pass": [1, 1, 3]}, column="pass"), "skips pass 2"),
        (lambda: hc.Removals.from_file({"pass": [1, 2, 4], "catch": [9, 4, 1]}), "skips pass 3"),
    ],
)
def test_bad_catches_are_refused(make, message):
    with pytest.raises(hc.InputError, match=message):
        make()
