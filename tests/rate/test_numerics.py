import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from headcount._core.parameters import parameters_of
from headcount._rate.model import clock, pace
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.counter import draw_walk
from headcount._rate.model.gaps import Gaps
from headcount._rate.model.jumps import _Chain
from headcount._rate.model.order import longest_chain
from headcount._rate.model.priors import PRIORS
from headcount._rate.model.rows import Rows
from headcount._tables.dates import Spans

CYCLES = list(clock.weeks(np.zeros(1)))[1], clock.seasons(wave=False)[-1]


@given(st.lists(st.integers(0, 20), min_size=1, max_size=8))
def test_the_longest_chain_is_among_those_that_a_full_search_finds(values):
    chains = [
        rows
        for size in range(1, len(values) + 1)
        for rows in itertools.combinations(range(len(values)), size)
        if all(values[a] <= values[b] for a, b in itertools.pairwise(rows))
    ]
    found = tuple(longest_chain(np.array(values), np.arange(len(values), dtype=float)))
    assert found in chains
    assert len(found) == len(chains[-1])


def six_anchors():
    days = np.datetime64("2024-01-01", "s") + np.array([0, 9, 30, 37, 70, 90], "timedelta64[D]")
    serials = np.array([10, 110, 300, 2400, 2750, 2930])
    return Anchors.of(serials, Rows.of(serials, None, Spans(days, days + np.timedelta64(1, "D"))))


def test_the_grid_of_gaussians_matches_the_plain_formulas():
    gaps, ratios, rng = Gaps(six_anchors()), np.array([0.1, 20]), np.random.default_rng(0)
    model = pace._Regression(gaps, CYCLES, rng.normal(size=12 + 16), ratios)
    for ratio, scale in ((0, 10), (1, 40)):
        scaled = model.wander @ model.wander.T + ratios[ratio] * np.diag(gaps.burstiness)
        covariance = model.chance + model.linear @ model.linear.T + pace._SCALES[scale] * scaled
        density = stats.multivariate_normal(cov=covariance).logpdf(model.response)
        ours = model.log_likelihood[ratio, scale] - 2.5 * np.log(2 * np.pi)
        assert ours == pytest.approx(density)
        solved = np.linalg.solve(covariance, vector := rng.normal(size=5))
        assert model.solve(vector, ratio, scale) == pytest.approx(solved)


def test_a_walk_is_drawn_from_its_gaussian_posterior():
    seen, error = np.array([-2.0, 9, 18, 29]), np.array([4.0, 9, 1, 16])
    step, noise = np.array([10.0, 10, 10]), np.array([1.0, 4, 2])
    differences = np.diff(np.eye(4), axis=0)
    covariance = np.linalg.inv(np.diag(1 / error) + differences.T / noise @ differences)
    mean = covariance @ (seen / error + differences.T / noise @ step)

    seen, error, noise = (np.tile(each[:, None], 50_000) for each in (seen, error, noise))
    drawn = draw_walk(seen, error, step, noise, np.random.default_rng(0))
    assert drawn.mean(axis=1) == pytest.approx(mean, abs=0.03)
    assert np.cov(drawn) == pytest.approx(covariance, abs=0.06)


@pytest.mark.parametrize("prior", CYCLES)
def test_the_tangent_of_a_cycle_matches_finite_differences(prior):
    weights, nudge = np.random.default_rng(0).normal(size=(2, len(prior.patterns))) * [[1], [1e-5]]
    times = np.array([-3.2, -2.9, 1.5, 400.01])
    effect, slope = prior.tangent(weights, times)
    expected = np.log(prior.cycle.shares(times) @ prior.profiles(weights + nudge))
    assert effect + slope @ nudge == pytest.approx(expected, abs=1e-9)


def test_the_yearly_cycle_follows_the_calendar():
    dates = np.array(
        ["1959-12-01", "1960-01-01", "1960-02-29", "1960-03-01", "1960-05-01"], "M8[D]"
    )
    means = clock.YEAR.shares(dates.astype(float)) @ np.arange(1.0, 13)
    assert means[[0, 2, 3]] == pytest.approx([12, 2, 3.5])


def test_a_stretch_too_short_to_move_the_phase_has_one_month():
    assert clock.YEAR.shares(np.array([-1e-14, 0, 20_000, 20_000 + 4e-12])).sum() == pytest.approx(
        3
    )


def test_the_gaps_that_are_ordinary_agree_with_a_sum_over_every_choice():
    chain = _Chain(six_anchors(), np.ones(5, bool), 1.0)
    total, ordinary = 0, 0
    for kinds in itertools.product((False, True), repeat=5):
        gaps = np.flatnonzero(kinds)
        if np.diff(gaps, prepend=-1, append=5).max() <= 3:
            steps = sum(chain._steps[b - a - 1, :, b] for a, b in itertools.pairwise(gaps))
            weight = np.exp(steps) * np.delete(chain.odd, gaps, axis=1).prod(axis=1)
            total, ordinary = total + weight, ordinary + np.outer(weight, kinds)
    assert chain.ordinary() == pytest.approx(ordinary / total[:, None])


def test_the_manual_lists_the_priors_that_are_used():
    page = (Path(__file__).parents[2] / "docs" / "models" / "rates.md").read_text("utf-8")
    rows = [f"| {each.meaning} | {str(each.value).strip('()')} |" for each in parameters_of(PRIORS)]
    assert page.splitlines()[-len(rows) - 1 :] == ["|---|---|", *rows]
