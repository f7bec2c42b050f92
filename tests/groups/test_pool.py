"""Pooled rows and totals, against plain summation and against simulated truths."""

import csv
from collections import defaultdict

import numpy as np
import pytest
from scipy import integrate, special

import headcount as hc
from contract import Contract
from headcount._groups.model.pooling import Pool, Summaries
from headcount._groups.model.pooling.summaries import GammaApproximation
from headcount._inference.posterior import combine
from headcount._serials.model.likelihood import SerialLikelihood


def observe(sizes, seen, rng, *, open_ends=1):
    sizes = np.asarray(sizes, dtype=np.int64)
    seen = np.minimum(seen, sizes)
    drawn = [rng.choice(size, k, replace=False) + 1 for size, k in zip(sizes, seen, strict=True)]
    covered = [each.max() - (open_ends == 2) * (each.min() - 1) for each in drawn]
    return Summaries(seen, np.array(covered), open_ends)


def held(rows, sizes):
    return np.mean((rows.low <= sizes) & (sizes <= rows.high))


def error(estimates, sizes):
    return np.abs(np.log(estimates / sizes)).mean()


@pytest.mark.parametrize("shape", [1.0, 2.0, 6.0])
@pytest.mark.parametrize("centre", [-1.0, 0.0, 0.3, 2.0])
def test_the_laplace_approximation_is_close_to_the_integral(shape, centre):
    def moment(power):
        def integrand(x):
            return x ** (shape - 1 + power) * np.exp(-3 * x - (x - centre) ** 2 / 0.08) / 0.2

        return integrate.quad(integrand, 0, 5, points=[0.1, 2], epsabs=0)[0]

    mean = moment(1) / moment(0)
    variance = moment(2) / moment(0) - mean**2
    found = GammaApproximation(np.zeros(1), np.array([shape]), np.array([3.0])).times_normal(
        centre, 0.04
    )
    assert found.log_mass + np.log(2 * np.pi) / 2 == pytest.approx(np.log(moment(0)), abs=0.02)
    assert found.mean == pytest.approx(mean, abs=0.1 * np.sqrt(variance))
    assert found.variance == pytest.approx(variance, rel=0.15)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(("lower", "upper"), [(1, 20_000), (150, 410)])
def test_rows_equal_plain_summation_under_the_learnt_prior(replace, lower, upper):
    draws = np.array([3, 1, 3, 40, 2, 1, 12, 4])
    covered = np.array([300, 7, 3, 44, 120, 1, 400, 260])
    ends = np.array([1, 1, 1, 1, 2, 2, 2, 1])
    pool = Pool(Summaries(draws, covered, ends, replace), None, lower, upper)
    rows = pool.rows(0.8)
    for i, (k, seen, e) in enumerate(zip(draws, covered, ends, strict=True)):
        n = np.arange(max(seen, lower), upper + 1)
        choices = n ** float(k) if replace else special.poch(n - k + 1, k)
        weights = special.comb(n - seen + e - 1, e - 1) / choices
        weights *= pool.prior(i).pmf(n)
        expected = n[np.searchsorted(weights.cumsum() / weights.sum(), [0.5, 0.1, 0.9])]
        assert [rows.median[i], rows.low[i], rows.high[i]] == expected.tolist()
        assert rows.mean[i] == pytest.approx(np.average(n, weights=weights), rel=1e-4)


def test_rows_agree_with_the_ordinary_update_at_every_scale():
    draws, covered = np.array([1, 3, 5000, 2, 10**6]), 10 ** np.array([18, 2, 12, 7, 6])
    pool = Pool(Summaries(draws, covered, 1))
    rows = pool.rows(0.9)
    for i in range(len(draws)):
        posterior = combine(pool.prior(i), (SerialLikelihood((int(draws[i]),), int(covered[i])),))
        expected = posterior.median(), posterior.mean(), *posterior.interval()
        assert [column[i] for column in rows] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("replace", [False, True])
def test_each_row_of_a_table_is_its_own_posterior(replace):
    rng = np.random.default_rng(12)
    groups = [rng.choice(1000, seen) + 1 for seen in (1, 2, 3, 3, 5, 8, 8, 20, 40)]
    groups += [[400, 401, 402, 403, 910, 911, 912], [5, 90, 300, 470, 620, 800, 91_000]]
    data = {
        "group": [i for i, serials in enumerate(groups) for _ in serials],
        "serial": np.concatenate(groups),
    }
    table = hc.estimate_groups(data, by="group", pool=True, replace=replace)
    for row in table:
        posterior = table.posterior(row["group"])
        assert (row["median"], row["low"], row["high"]) == (
            posterior.median(),
            *posterior.interval(),
        )


def test_unbiased_slack_is_unbiased_by_enumeration():
    size, seen = 9, 3
    highest = np.arange(1, size + 1)
    with_replacement = Summaries(np.full(size, seen), highest, 1, True).unbiased_slack()[0]
    assert np.diff((np.arange(size + 1) / size) ** seen) @ (highest + with_replacement) == (
        pytest.approx(size)
    )
    covered = highest[seen - 1 :]
    ways = {1: special.comb(covered - 1, 2), 2: (covered - 2) * (size - covered + 1)}
    for ends, weights in ways.items():
        slack = Summaries(np.full(len(covered), seen), covered, ends).unbiased_slack()[0]
        assert np.average(covered + slack, weights=weights) == pytest.approx(size)


@pytest.mark.parametrize(("seen", "open_ends"), [(1, 1), (3, 1), (3, 2)])
def test_intervals_hold_and_pooling_beats_each_group_alone(seen, open_ends):
    rng = np.random.default_rng(1)
    sizes = rng.lognormal(8, 0.3, 1500).astype(int)
    groups = observe(sizes, seen, rng, open_ends=open_ends)
    pool = Pool(groups)
    rows = pool.rows(0.9)
    assert 0.88 <= held(rows, sizes) <= 0.94
    assert error(rows.median, sizes) < 0.75 * error(
        groups.covered + groups.unbiased_slack()[0], sizes
    )
    assert pool.learnt.typical == pytest.approx(np.exp(8), rel=0.06)
    assert pool.learnt.spread == pytest.approx(0.3, rel=0.2)


def test_intervals_hold_with_only_three_groups():
    rng = np.random.default_rng(2)
    tables = rng.lognormal(8, 0.4, (80, 3)).astype(int)
    assert np.mean([held(Pool(observe(sizes, 3, rng)).rows(0.9), sizes) for sizes in tables]) > 0.85


@pytest.mark.parametrize("highest", [4, 30, 20_000, 10**18])
def test_an_odd_group_stays_odd_and_leaves_the_others_alone(highest):
    alike = observe(np.full(40, 1000), 3, np.random.default_rng(3))
    pool = Pool(Summaries(np.full(41, 3), np.append(alike.covered, highest), 1))
    rows = pool.rows(0.9)
    alone = hc.estimate(hc.Serials.from_summary(3, highest))
    assert rows.median[-1] == pytest.approx(alone.median(), rel=0.15)
    assert rows.median[:-1] == pytest.approx(1000, rel=0.07)
    assert pool.learnt.odd == 1


@pytest.mark.parametrize(
    "curve",
    [lambda t: 2 * t, lambda t: -8 * (t - 0.5) ** 2, lambda t: 1.0 * (t > 0.4)],
    ids=["line", "hump", "jump"],
)
def test_a_trend_is_followed(curve):
    rng = np.random.default_rng(4)
    positions = rng.random(300)
    sizes = rng.lognormal(9 + curve(positions), 0.08).astype(int)
    pool = Pool(observe(sizes, 3, rng), 20_000 + 3650 * positions)
    rows = pool.rows(0.9)
    assert held(rows, sizes) > 0.85
    assert error(rows.median, sizes) < 0.1
    places = np.array([0.2, 0.7])
    assert np.log(pool.curve(20_000 + 3650 * places)) == pytest.approx(9 + curve(places), abs=0.15)


def test_groups_that_show_few_serials_are_small_when_sampling_is_at_one_rate():
    rng = np.random.default_rng(5)
    sizes = rng.lognormal(8, 1, 1500).astype(int)
    seen = 1 + rng.poisson(sizes / 1000)
    pool = Pool(observe(sizes, seen, rng))
    assert pool.learnt.follows_seen
    assert abs(np.median(np.log(pool.rows(0.9).median / sizes)[seen == 1])) < 0.15


def test_the_order_of_groups_does_not_matter():
    rng = np.random.default_rng(6)
    groups, order = observe(rng.lognormal(6, 0.5, 30), 3, rng), rng.permutation(30)
    pool, shuffled = Pool(groups), Pool(groups[order])
    assert (pool.rows(0.9).high[order] == shuffled.rows(0.9).high).all()
    assert pool.total().interval() == shuffled.total().interval()


@pytest.mark.parametrize("seed", range(4))
def test_the_unit_of_the_trend_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    groups, positions = observe(rng.lognormal(12, 0.3, 12), 3, rng), np.arange(12.0)
    first, second = (Pool(groups, each).rows(0.9) for each in (positions, 7.1 + positions / 365))
    assert first.mean == pytest.approx(second.mean, rel=1e-9)


def test_a_group_without_a_gap_takes_its_size_from_the_others():
    alike = observe(np.full(30, 500), 8, np.random.default_rng(7), open_ends=2)
    pool = Pool(Summaries(np.append(alike.draws, 1), np.append(alike.covered, 1), 2))
    rows = pool.rows(0.9)
    assert (rows.median[-1], rows.mean[-1]) == pytest.approx((500, 500), rel=0.15)
    assert pool.total().median() == pytest.approx(31 * 500, rel=0.05)
    with pytest.raises(hc.InputError, match="unknown first number"):
        Pool(Summaries(np.ones(5, dtype=int), np.ones(5, dtype=int), 2))


def test_totals_hold_for_sizes_that_are_far_from_log_normal():
    rng = np.random.default_rng(8)
    tables = [rng.choice([100, 1000], 200) for _ in range(25)]
    tables += [(10 ** rng.uniform(2, 4, 200)).astype(int) for _ in range(25)]
    ranks = np.array([Pool(observe(sizes, 3, rng)).total().cdf(sizes.sum()) for sizes in tables])
    assert np.mean((ranks > 0.05) & (ranks < 0.95)) >= 0.85
    assert 0.2 < ranks.std() < 0.33


def test_the_total_of_very_many_groups_keeps_no_bias():
    rng = np.random.default_rng(9)
    sizes = rng.choice([50, 3000, 4000], 200_000)
    highest = rng.integers(1, sizes + 1, (3, len(sizes))).max(axis=0)
    total = Pool(Summaries(np.full(len(sizes), 3), highest, 1, True)).total()
    sampling_error = np.sqrt((sizes**2).sum() / 15)
    assert total.mean() == pytest.approx(sizes.sum(), abs=3 * sampling_error)
    assert total.std() == pytest.approx(sampling_error, rel=0.3)


def test_the_total_of_unrelated_precise_groups_is_the_sum_of_their_posteriors():
    covered = np.array([10**6, 3 * 10**6, 2 * 10**6])
    total = Pool(Summaries(np.full(3, 500), covered, 1)).total()
    alone = [hc.estimate(hc.Serials.from_summary(500, highest)) for highest in covered]
    draws = sum(posterior.sample(40_000, rng=seed) for seed, posterior in enumerate(alone))
    levels = [0.05, 0.5, 0.95]
    expected = np.quantile(draws, levels) - covered.sum()
    assert total.ppf(levels) - covered.sum() == pytest.approx(expected, rel=0.07)


def test_a_census_has_its_own_total():
    sizes = np.array([400, 650, 520])
    assert Pool(Summaries(sizes, sizes, 1)).total().interval() == (1570, 1570)


def test_arxiv_months(shared):
    def rows(name):
        with (shared / "data" / name).open() as file:
            return list(csv.DictReader(file))

    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    ids = defaultdict(set)
    for row in rows("arxiv_citations.csv"):
        ids[row["month"]].add(int(row["serial"]))
    rng, figures = np.random.default_rng(10), []
    for _ in range(10):
        chosen = [(month, n) for month in ids for n in rng.permutation(sorted(ids[month]))[:3]]
        data = {"month": [month for month, _ in chosen], "serial": [n for _, n in chosen]}
        table = hc.estimate_groups(data, serial="serial", trend="month")
        sizes = np.array([truth[month] for month in table["month"]])
        textbook = table["highest"] * (1 + 1 / table["seen"]) - 1
        inside = (table["low"] <= sizes) & (sizes <= table["high"])
        figures.append((error(table["median"], sizes), error(textbook, sizes), inside.mean()))
    ours, textbook, coverage = np.mean(figures, axis=0)
    assert textbook >= 3 * ours
    assert coverage >= 0.85


class TestDistributions(Contract):
    @pytest.fixture(params=["prior", "total", "huge total", "tiny total"])
    def distribution(self, request):
        rng = np.random.default_rng(11)
        scale = {"huge total": 1e18, "tiny total": 40}.get(request.param, 2000)
        pool = Pool(observe(scale * rng.uniform(0.5, 1, 15), 3 if scale > 40 else 18, rng))
        return pool.prior(0) if request.param == "prior" else pool.total()
