"""What is read from serials whose numbering is known by construction."""

import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import headcount as hc


def sample(size, seen, seed=0):
    return (np.random.default_rng(seed).choice(size, seen, replace=False) + 1).tolist()


def shifted(serials, by, step=1):
    return [by + step * serial for serial in serials]


def figures(posterior):
    return posterior.median(), tuple(posterior.interval(0.9))


def best(posterior):
    return figures(posterior.with_numbering(posterior.numbering))


def stated(serials, **model):
    return figures(hc.estimate(hc.Serials(serials, detect=False, **model)))


@pytest.mark.parametrize(
    "serials",
    [
        [60],
        [10, 60],
        [30, 60, 90],
        [33, 125, 246],
        [100, 200, 300],
        [10, 20, 30, 40, 50],
        [19, 40, 42, 60],
    ],
)
def test_textbook_examples_stay_textbook(serials):
    posterior = hc.estimate(serials)
    assert figures(posterior) == stated(serials)
    assert posterior.numbering.textbook is None
    assert [reading.probability for reading in posterior.readings] == [1]


def test_a_census_stays_textbook():
    assert hc.estimate(list(range(1, 501))).median() == 500


@pytest.mark.parametrize("offset", [734_519, 10**17 + 734_519, 10**30 + 734_519])
def test_a_late_start_is_unknown_however_long_the_serials(offset):
    serials = shifted(sample(900, 12), offset)
    posterior = hc.estimate(serials)
    assert posterior.numbering.first is None
    assert best(posterior) == stated(sample(900, 12), first="unknown")


@pytest.mark.parametrize("offset", [100_000, 7 * 10**17, 10**30])
def test_a_round_start_is_known(offset):
    posterior = hc.estimate(shifted(sample(900, 12), offset))
    assert posterior.numbering.first == offset + 1
    assert best(posterior) == stated(sample(900, 12))


@pytest.mark.parametrize("first", [0, 100_000])
def test_a_round_number_that_was_seen_is_the_first(first):
    posterior = hc.estimate([first + n - 1 for n in (1, 30, 41, 60, 77, 90)])
    assert best(posterior) == stated([1, 30, 41, 60, 77, 90])


@pytest.mark.parametrize(("step", "offset"), [(2, 0), (5, -2), (100, -99), (10**20, -7)])
def test_a_step_takes_its_offset_from_the_serials(step, offset):
    posterior = hc.estimate(shifted(sample(900, 20), offset, step))
    assert (posterior.numbering.first, posterior.numbering.step) == (step + offset, step)
    assert best(posterior) == stated(sample(900, 20))


@pytest.mark.parametrize("strays", [[2700], [9364, 93_617], [3000, 4500, 8800], [10**25]])
def test_strays_above_are_set_aside(strays):
    posterior = hc.estimate(sample(900, 20) + strays)
    assert posterior.numbering.strays == tuple(strays)
    assert best(posterior) == stated(sample(900, 20))


def test_a_start_a_step_and_strays_of_every_kind_are_found_together():
    serials = shifted(sample(900, 30), 5_000_003, step=10)
    strays = (3, 500_123, serials[0] + 4, 50_004_573)
    posterior = hc.estimate([*serials, *strays])
    assert posterior.numbering.strays == strays
    assert best(posterior) == stated(serials, first=5_000_003, step=10)


def test_a_late_start_does_not_hide_a_stray():
    assert hc.estimate([100_090, 100_412, 100_655, 100_871, 476_234]).numbering.strays == (476_234,)


def test_many_typos_are_all_found_in_a_large_sample():
    serials = sample(50_000, 5000)
    typos = sorted(10 * serial + 3 for serial in serials[:40] if serial > 7000)
    assert hc.estimate(serials + typos).numbering.strays == tuple(typos)


def test_a_sample_that_thins_out_is_one_run_without_strays():
    serials = np.random.default_rng(0).exponential(10**5, 1000).astype(int) + 1
    posterior = hc.estimate(serials[serials < 500_000])
    numbering, (low, high) = posterior.numbering, posterior.interval(0.9)
    assert (numbering.strays, len(numbering.blocks)) == ((), 1)
    assert numbering.randomness.verdict in {"uneven", "clumped"}
    assert low < 500_000 < high


@pytest.mark.parametrize("seen", [20, 200])
def test_a_sample_that_favours_low_numbers_reaches_its_highest(seen):
    rng = np.random.default_rng(0)
    samples = [np.exp(rng.uniform(5, 14, seen)).astype(int) for _ in range(20)]
    assert sum(hc.estimate(each).median() >= each.max() for each in samples) >= 15


@pytest.mark.parametrize(("kind", "shape"), [("lognormal", (0, 1.4)), ("gamma", (0.4,))])
def test_many_uneven_gaps_are_not_taken_for_holes_for_certain(kind, shape):
    draw = getattr(np.random.default_rng(0), kind)
    samples = [26_000 + np.cumsum(100 * draw(*shape, 300) + 1).astype(int) for _ in range(20)]
    assert sum(hc.estimate(each).interval().high > np.ptp(each) for each in samples) >= 17


def test_a_step_with_one_typo_is_found_though_a_multiple_of_it_divides_most_gaps():
    places = [1, 7, 11, 19, 24, 30, 38, 42, 47, 51, 61, 69, 70, 73, 78, 85, 88, 90, 95, 99]
    serials = [7 * place + (place == 95) for place in places]
    numbering = hc.estimate(serials).numbering
    assert (numbering.step, numbering.strays) == (7, (666,))


@pytest.mark.parametrize("size", [200_000, 10**6, 10**9])
def test_a_huge_clean_sample_passes_the_pretest(size):
    kinds = {each.numbering.kind for each in hc.estimate(sample(size, 100_000)).readings}
    assert kinds == {"even", "last"}


def test_a_posterior_is_the_mixture_of_its_readings():
    posterior = hc.estimate([19, 40, 42, 60, 504], prior=hc.Uniform(upper=3000))
    counts = np.arange(1, 3001)
    mixture = sum(each.probability * each.posterior.pmf(counts) for each in posterior.readings)
    assert posterior.pmf(counts) == pytest.approx(mixture, rel=1e-9)
    probabilities = [each.probability for each in posterior.readings]
    assert probabilities == sorted(probabilities, reverse=True)
    assert posterior.numbering is posterior.readings[0].numbering


def test_the_odds_on_two_starts_agree_with_plain_sums():
    serials, spacing = [5140, 5300, 5420, 5710, 5835, 5990], 170
    readings = {
        each.numbering.first: each.probability
        for each in hc.estimate(hc.Serials(serials, gaps=False)).readings
        if each.numbering.kind == "even" and not each.numbering.strays
    }
    # The sets of six from n numbers are equally likely. A quarter of late starts are at thousands,
    # less the part that cannot be told from an unknown start.
    share = (1 - spacing / 1000) / 4
    from_round = 1000 * share * sum(1 / n / math.comb(n, 6) for n in range(990, 10**5))
    anywhere = (1 - share) * sum((n - 850) / n / math.comb(n, 6) for n in range(851, 10**5))
    assert readings[5001] / readings[None] == pytest.approx(from_round / anywhere, rel=0.01)


def test_other_evidence_and_priors_reweigh_the_readings():
    serials = [19, 40, 42, 60, 504]
    large = hc.estimate(serials, hc.Probes(hits=60, tries=100, space=1000))
    assert large.numbering.strays == ()
    assert 504 <= large.median() <= 700
    assert hc.estimate(serials, prior=hc.Discrete([70, 600])).mode() == 70


def test_the_answer_has_no_cliff_as_one_serial_moves_away():
    tops = np.arange(200, 600, 4)
    chances = [hc.estimate([19, 40, 42, 60, int(top)]).cdf(150) for top in tops]
    assert chances[0] == 0
    assert chances[-1] > 0.6
    # At a round number, a serial is real evidence of a new block.
    assert np.abs(np.diff(chances))[tops[1:] % 100 > 0].max() < 0.06


@pytest.mark.parametrize("blocks", [1000, 1001, 3000])
def test_any_number_of_blocks_is_added_up(blocks):
    rng = np.random.default_rng(0)
    starts = np.arange(blocks)[:, None] * 1_000_000
    serials = (starts + rng.integers(1, 1001, (blocks, 20))).ravel()
    assert hc.estimate(serials).median() == pytest.approx(1000 * blocks, rel=0.04)


def test_blocks_agree_with_a_sum_of_separate_estimates():
    parts = [sample(900, 30, seed) for seed in range(3)]
    serials = parts[0] + shifted(parts[1], 1_234_567) + shifted(parts[2], 3_456_789)
    ends = [hc.Serials(part, first="unknown", detect=False) for part in parts]
    total = sum(hc.estimate(each).sample(20_000, rng=seed) for seed, each in enumerate(ends))
    posterior = hc.estimate(serials)
    assert [block.seen for block in posterior.numbering.blocks] == [30, 30, 30]
    assert posterior.median() == pytest.approx(np.median(total), rel=0.05)


@pytest.mark.parametrize(("seen", "gaps"), [(50, True), (100, None)])
def test_intervals_hold_the_count_of_many_blocks_that_lie_close_together(seen, gaps):
    rng, held = np.random.default_rng(0), []
    for _ in range(100):
        sizes = rng.integers(40, 300, 16)
        starts = 100 * np.cumsum(np.append(10, sizes // 100 + rng.geometric(0.25, 16)))[:-1]
        fleet = np.concatenate(list(map(np.arange, starts, starts + sizes)))
        serials = hc.Serials(rng.choice(fleet, seen, replace=False), gaps=gaps)
        low, high = hc.estimate(serials).interval()
        held.append(low <= sizes.sum() <= high)
    assert np.mean(held) >= 0.75


def test_gaps_states_whether_there_are_blocks():
    serials = sample(200, 12) + shifted(sample(200, 12, 1), 5234)
    assert hc.estimate(serials).median() < 600
    assert hc.estimate(hc.Serials(serials, gaps=False)).interval().low > 5234
    kinds = {
        each.numbering.kind for each in hc.estimate(hc.Serials([30, 60, 90], gaps=True)).readings
    }
    assert kinds == {"blocks"}


def test_runs_count_as_one_draw_each():
    tops = [12_345, 33_212, 56_789, 91_234]
    posterior = hc.estimate([top - back for top in tops for back in range(10)])
    assert best(posterior) == stated(tops)
    assert posterior.numbering.randomness.verdict == "clumped"


def test_one_run_may_be_a_whole_series_or_part_of_a_large_one():
    low, high = hc.estimate(list(range(48_213, 48_233))).interval(0.95)
    assert low == 20
    assert high > 48_232


def test_round_numbers_may_be_a_step_or_rounding():
    posterior = hc.estimate([10, 20, 30, 40, 50, 60])
    low, high = posterior.interval()
    assert (low, high > 60) == (6, True)
    assert {posterior.numbering.step, posterior.numbering.rival.step} == {10, 1}
    assert hc.estimate(shifted(sample(900, 40), 0, 100)).interval().high > 80_000


@pytest.mark.parametrize("prior", [hc.PowerLaw(1), hc.PowerLaw(2), hc.PowerLaw(1, upper=10**6)])
def test_the_last_number_of_a_large_register_may_have_been_sought_out(prior):
    serials = [*sample(4999, 49), 5000]
    counts = np.arange(5000, 20_000)
    likelihood = np.array([float(Fraction(math.comb(5000, 50), math.comb(n, 50))) for n in counts])
    likelihood[0] += 0.08 * likelihood @ (5000 / counts)
    weights = likelihood * counts ** -float(prior.alpha)
    posterior, cdf = hc.estimate(serials, prior=prior), np.cumsum(weights) / weights.sum()
    assert posterior.interval().low == 5000
    assert posterior.cdf(counts[:500]) == pytest.approx(cdf[:500])
    assert posterior.median() == counts[np.searchsorted(cdf, 0.5)]
    assert posterior.mean() == pytest.approx(np.average(counts, weights=weights))


def test_many_repeats_of_scattered_ids_decide_the_count():
    rng = np.random.default_rng(0)
    ids = rng.choice(10**6, 2000, replace=False) + 1
    posterior = hc.estimate(hc.Serials(rng.choice(ids, 3000), replace=True))
    low, high = posterior.interval(0.99)
    assert 1800 < low <= 2000 <= high < 2200
    assert posterior.numbering.kind == "scattered"
    plain = hc.Serials(rng.integers(1, 21, 20), replace=True)
    assert hc.estimate(plain).numbering.kind == "even"


def test_masked_serials_agree_with_a_plain_sum():
    posterior = hc.estimate(["412", "1310", "19xx", "2xxx"], prior=hc.Uniform(upper=9000))
    counts = np.arange(2000, 9001)
    weights = np.minimum(counts - 1999, 1000) / np.array([math.perm(n, 4) for n in counts], float)
    assert posterior.pmf(counts) == pytest.approx(weights / weights.sum())


def test_serials_that_are_all_masked_give_an_estimate():
    assert hc.estimate(["3xxx", "7xxx", "12xxx"]).interval().low > 12_000


def test_what_is_stated_overrides_that_aspect_alone():
    serials = shifted(sample(900, 20), 5_000_001, step=7)

    def read(**model):
        numbering = hc.estimate(hc.Serials([*serials, 987_654_321], **model)).numbering
        return numbering.first, numbering.step, numbering.strays

    assert read(first="unknown") == (None, 7, (987_654_321,))
    assert read(first=4_999_301) == (4_999_301, 7, (987_654_321,))
    assert read(step=1) == (5_000_001, 1, (987_654_321,))
    assert read(detect=False) == (1, 1, ())


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([hc.Serials([5, 12, 15], step=5)], "12 is not a whole number of steps of 5"),
        ([hc.Serials([5, 12], step=10**30)], "12 is not a whole number of steps"),
        ([hc.Serials([5, 12, 15, 40], first=10)], "5 is below the first number, 10"),
        ([hc.Serials([0, 12], detect=False)], "0 is below the first number, 1"),
        ([hc.Serials([9], first=1), hc.Serials([9], first=2)], "first numbers, 1 and 2"),
        ([hc.Serials(["AB-12"]), hc.Serials(["CD-40"])], "different series, AB"),
    ],
)
def test_serials_that_contradict_what_is_stated_are_refused(samples, message):
    with pytest.raises(hc.InputError, match=message):
        hc.estimate(*samples)


def test_samples_share_one_numbering_in_any_order():
    parts = [shifted(sample(900, 3, seed), 100_000) for seed in range(3)]
    plain = [hc.Serials(sample(900, 3, seed), detect=False) for seed in range(3)]
    for one, two, three, typo in permutations([*parts, [1_004_560]]):
        posterior = hc.estimate(one).update(hc.Serials(two), hc.Serials(three), hc.Serials(typo))
        assert best(posterior) == figures(hc.estimate(*plain))


def test_repeats_of_a_stray_are_set_aside_with_it():
    serials = np.random.default_rng(0).integers(1, 31, 22).tolist()
    posterior = hc.estimate(hc.Serials([*serials, 5000, 5000], replace=True, gaps=False))
    assert (posterior.numbering.strays, best(posterior)) == ((5000,), stated(serials, replace=True))


def test_summaries_are_not_taken_for_a_clump():
    summaries = [hc.Serials.from_summary(100, highest) for highest in range(990, 1000)]
    assert hc.estimate([200, 700], *summaries).numbering.textbook is None


def test_a_summary_shares_a_detected_start():
    late = hc.estimate(shifted(sample(900, 6), 100_000), hc.Serials.from_summary(9, 100_880))
    assert figures(late) == figures(hc.estimate(sample(900, 6), hc.Serials.from_summary(9, 880)))


def test_the_randomness_check_is_kolmogorov_and_smirnovs():
    from scipy.stats import kstest

    serials = np.sort(np.array(sample(1000, 80)) ** 1.5).astype(int)
    expected = kstest(serials[:-1] / serials[-1], "uniform")
    check = hc.estimate(serials).numbering.randomness
    assert check.distance == pytest.approx(expected.statistic)
    assert check.p_value == pytest.approx(expected.pvalue, rel=0.1)


clusters = st.builds(
    shifted,
    st.lists(st.integers(0, 300), min_size=1, max_size=15),
    st.sampled_from([0, 977, 10**6, 2**63 - 150, 10**25]),
    st.sampled_from([1, 7, 10**9]),
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(clusters, min_size=1, max_size=4))
def test_every_serial_is_in_one_block_or_set_aside(parts):
    serials = {serial for part in parts for serial in part}
    posterior = hc.estimate(list(serials))
    numbering = posterior.numbering
    kept = serials - set(numbering.strays)
    for block in numbering.blocks:
        inside = {serial for serial in kept if block.lowest <= serial <= block.highest}
        assert len(inside) == block.seen
        assert numbering.kind == "blocks" or all(
            (serial - block.start) % numbering.step == 0 for serial in inside
        )
    assert len(kept) == numbering.seen <= posterior.readings[0].posterior.support()[0]


@pytest.mark.parametrize("serials", [[905, 3001, 3002], [3120, 4999, 5000], [1433, 7998, 8000]])
def test_two_close_serials_among_three_are_no_series_of_their_own(serials):
    posterior = hc.estimate(serials)
    assert posterior.support()[0] >= 3
    assert posterior.interval().high > max(serials)
    assert posterior.questions
