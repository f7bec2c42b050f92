"""What is read from serials whose numbering is known by construction."""

import math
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


def stated(serials, **model):
    return figures(hc.estimate(hc.Serials(serials, detect=False, **model)))


@pytest.mark.parametrize(
    "serials",
    [[60], [10, 60], [30, 60, 90], [100, 200, 300], [10, 20, 30, 40, 50], [19, 40, 42, 60]],
)
def test_textbook_examples_stay_textbook(serials):
    posterior = hc.estimate(serials)
    assert figures(posterior) == stated(serials)
    assert posterior.numbering.textbook is None


def test_a_census_stays_textbook():
    assert hc.estimate(list(range(1, 501))).median() == 500


@pytest.mark.parametrize("offset", [734_519, 10**17 + 734_519, 10**30 + 734_519])
def test_a_late_start_is_unknown_however_long_the_serials(offset):
    serials = shifted(sample(900, 6), offset)
    posterior = hc.estimate(serials)
    assert posterior.numbering.first is None
    assert figures(posterior) == stated(sample(900, 6), first="unknown")


@pytest.mark.parametrize("offset", [100_000, 7 * 10**17, 10**30])
def test_a_round_start_is_known(offset):
    posterior = hc.estimate(shifted(sample(900, 6), offset))
    assert posterior.numbering.first == offset + 1
    assert figures(posterior) == stated(sample(900, 6))


@pytest.mark.parametrize("first", [0, 100_000])
def test_a_round_number_that_was_seen_is_the_first(first):
    posterior = hc.estimate([first, first + 29, first + 59, first + 89])
    assert figures(posterior) == stated([1, 30, 60, 90])


@pytest.mark.parametrize(("step", "offset"), [(2, 0), (5, -2), (100, -99), (10**20, 0)])
def test_a_step_takes_its_offset_from_the_serials(step, offset):
    posterior = hc.estimate(shifted(sample(900, 20), offset, step))
    assert (posterior.numbering.first, posterior.numbering.step) == (step + offset, step)
    assert figures(posterior) == stated(sample(900, 20))


@pytest.mark.parametrize("strays", [[2700], [9001, 90_017], [3000, 4500, 8800], [10**25]])
def test_strays_above_are_set_aside(strays):
    posterior = hc.estimate(sample(900, 20) + strays)
    assert posterior.numbering.strays == tuple(strays)
    assert figures(posterior) == stated(sample(900, 20))


def test_a_start_a_step_and_strays_of_every_kind_are_found_together():
    serials = shifted(sample(900, 30), 5_000_000, step=10)
    strays = (0, 500_123, serials[0] + 3, 50_004_570)
    posterior = hc.estimate([*serials, *strays])
    assert posterior.numbering.strays == strays
    assert figures(posterior) == stated(sample(900, 30))


def test_a_late_start_does_not_hide_a_stray():
    assert hc.estimate([100_090, 100_412, 100_655, 100_871, 400_234]).numbering.strays == (400_234,)


def test_many_typos_are_all_found_in_a_large_sample():
    serials = sample(50_000, 5000)
    typos = sorted(10 * serial + 3 for serial in serials[:40] if serial > 7000)
    assert hc.estimate(serials + typos).numbering.strays == tuple(typos)


def test_a_sample_that_thins_out_has_no_strays():
    serials = np.random.default_rng(0).exponential(10**5, 1000).astype(int) + 1
    numbering = hc.estimate(serials[serials < 500_000]).numbering
    assert (numbering.strays, len(numbering.blocks)) == ((), 1)
    assert numbering.randomness.verdict in {"uneven", "clumped"}


def test_blocks_agree_with_a_plain_sum_over_their_sizes():
    lower, upper = [4, 11, 19, 26, 33, 37], [7235, 7242, 7251, 7257, 7268, 7275]
    posterior = hc.estimate(lower + upper, prior=hc.Uniform(upper=200))
    assert [block.first for block in posterior.numbering.blocks] == [1, None]
    # Each of the n - 1 divisions is equally likely, and the upper block may start anywhere.
    weights = [
        sum(n - size - 40 for size in range(37, n - 40)) / (n - 1) / math.comb(n, 12)
        for n in range(78, 201)
    ]
    assert posterior.pmf(np.arange(78, 201)) == pytest.approx(weights / np.sum(weights))


def test_unequal_blocks_agree_with_a_sum_of_separate_estimates():
    parts = [sample(200, 30, 1), sample(9000, 12, 2), sample(300, 30, 3)]
    serials = parts[0] + shifted(parts[1], 1_000_000) + shifted(parts[2], 3_000_000)
    total = sum(hc.estimate(part).sample(20_000, rng=seed) for seed, part in enumerate(parts))
    levels = [0.05, 0.5, 0.95]
    assert hc.estimate(serials).ppf(levels) == pytest.approx(np.quantile(total, levels), rel=0.015)


def test_runs_count_as_one_draw_each():
    tops = [12_345, 33_212, 56_789, 91_234]
    posterior = hc.estimate([top - back for top in tops for back in range(10)])
    assert figures(posterior) == stated(tops)
    assert posterior.numbering.randomness.verdict == "clumped"


@pytest.mark.parametrize("serials", [[48_213, 48_216], list(range(48_213, 48_233))])
def test_one_run_is_not_a_tiny_series_though_it_might_be(serials):
    posterior = hc.estimate(serials)
    assert figures(posterior) == stated(serials[-1:])
    assert posterior.numbering.rival.first is None


def test_two_plausible_readings_are_both_kept():
    numbering = hc.estimate([100_234, 100_871]).numbering
    assert (numbering.first, numbering.rival.first, numbering.textbook.first) == (100_001, 1, 1)
    assert hc.estimate([30, 60, 90, 900]).numbering.rival.strays == (900,)
    assert hc.estimate([30, 60, 90]).numbering.rival is None


def test_what_is_stated_overrides_that_aspect_alone():
    serials = shifted(sample(900, 20), 5_000_000, step=10)

    def read(**model):
        numbering = hc.estimate(hc.Serials([*serials, 10**9], **model)).numbering
        return numbering.first, numbering.step, numbering.strays

    assert read(first="unknown") == (None, 10, (10**9,))
    assert read(first=4_999_000) == (4_999_000, 10, (10**9,))
    assert read(step=1) == (5_000_001, 1, (10**9,))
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
        assert figures(posterior) == figures(hc.estimate(*plain))


def test_repeats_of_a_stray_are_set_aside_with_it():
    serials = sample(90, 12) * 2
    posterior = hc.estimate(hc.Serials([*serials, 5000, 5000], replace=True))
    assert figures(posterior) == stated(serials, replace=True)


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


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(clusters, min_size=1, max_size=4))
def test_every_serial_is_in_one_block_or_set_aside(parts):
    serials = {serial for part in parts for serial in part}
    posterior = hc.estimate(list(serials))
    numbering = posterior.numbering
    kept = serials - set(numbering.strays)
    for block in numbering.blocks:
        inside = {serial for serial in kept if block.start <= serial <= block.highest}
        assert len(inside) == block.seen
        assert all((serial - block.start) % numbering.step == 0 for serial in inside)
    assert len(kept) == numbering.layout.seen <= posterior.support()[0]
