import numpy as np
import pytest

from headcount import InputError, Question
from headcount._rate.model.arrangements import Stated
from headcount._rate.model.rows import Rows
from headcount._rate.model.sightings import screen
from headcount._tables.dates import Spans

START, DAY = np.datetime64("2024-01-01"), np.timedelta64(1, "D")


def orders(rows, seed=0):
    """A shop that takes about 100 orders a day, seen on some days of a year."""
    rng = np.random.default_rng(seed)
    counter = 57_300 + np.cumsum(rng.poisson(100 * rng.gamma(10, 0.1, 365)))
    days = np.sort(rng.choice(365, rows, replace=False))
    return counter[days], START + days * DAY


def readings_of(serials, dates, **stated):
    spans = Spans(dates.astype("datetime64[s]"), (dates + DAY).astype("datetime64[s]"))
    return screen(Rows.of(np.asarray(serials), None, spans), Stated(**stated))


def screened(serials, dates, **stated):
    return readings_of(serials, dates, **stated)[0]


@pytest.mark.parametrize("rows", [2, 3, 12, 200])
def test_clean_rows_are_all_kept_in_any_order(rows):
    for seed in range(20):
        serials, dates = orders(rows, seed)
        sightings = screened(serials[::-1], dates[::-1])
        assert sightings.serials[sightings.kept].tolist() == serials.tolist()
        assert not sightings.late


@pytest.mark.parametrize("row", [0, 1, 10, -2, -1])
@pytest.mark.parametrize(("factor", "shift"), [(10, 0), (0.1, 0), (1, 365), (1, -365)])
def test_a_mistyped_row_is_set_aside_wherever_it_is(row, factor, shift):
    serials, dates = orders(20)
    serials[row] *= factor
    dates[row] += shift * DAY
    sightings = screened(serials, dates)
    assert sightings.serials[sightings.mistyped].tolist() == [serials[row]]
    assert (sightings.kept.size, sightings.late) == (19, False)


def test_late_dates_are_noticed_and_a_mistake_among_them_still_is():
    serials, dates = orders(100)
    dates += np.random.default_rng(1).exponential(15, 100).astype(int) * DAY
    serials[40] += 10_000
    sightings = screened(serials, dates)
    assert sightings.late
    assert sightings.serials[sightings.mistyped].tolist() == [serials[40]]
    others = np.delete(np.arange(100), 40)
    prompt = [
        serials[i]
        for i in others
        if not any((serials[others] > serials[i]) & (dates[others] < dates[i]))
    ]
    assert sightings.serials[sightings.kept].tolist() == prompt


def test_one_row_out_of_order_leaves_both_readings_and_scatter_favours_late_dates():
    def chance_of_late_dates(lags):
        issued = np.arange(6) * 50
        readings = readings_of(1000 + 101 * issued, START + (issued + lags) * DAY, step=1)
        return sum(each.probability for each in readings if each.late)

    assert (
        0 < chance_of_late_dates([0, 1, 0, 70, 1, 0]) < chance_of_late_dates([0, 25, 5, 70, 0, 20])
    )


def test_a_repeated_serial_keeps_its_earliest_date():
    sightings = screened([5, 9, 5], START + np.array([20, 10, 0]) * DAY)
    assert ((sightings.dates - START) / DAY).tolist() == [0, 10]


@pytest.mark.parametrize(
    ("rows", "lag"), [(6, 0), (30, 0), (300, 0), (300, 3), (100, 20), (300, 20)]
)
def test_a_restart_is_found(rows, lag):
    serials, dates = orders(rows)
    serials[rows // 2 :] -= serials[rows // 2] - 1
    dates += np.random.default_rng(1).exponential(lag, rows).astype(int) * DAY
    assert screened(serials, dates).numbering.starts.size == 2


def test_a_restart_that_issues_the_same_numbers_again_repeats_no_row():
    assert screened(np.arange(100) % 50 + 1, START + np.arange(100) * DAY).kept.size == 100


def test_two_counters_at_once_are_refused_but_a_jump_among_late_dates_is_not():
    serials, dates = orders(40)
    with pytest.raises(Question, match="side by side"):
        screened(serials + 10**5 * (np.arange(40) % 2), dates)
    dates += np.random.default_rng(1).exponential(20, 40).astype(int) * DAY
    assert screened(serials + 10**5 * (np.arange(40) >= 20), dates).late


def test_three_counters_at_once_are_refused():
    serials, dates = orders(200)
    with pytest.raises(Question) as found:
        screened(serials + 10**5 * np.random.default_rng(0).integers(3, size=200), dates)
    assert found.value.choices[0].options == {"counters": 3}


@pytest.mark.parametrize(("rows", "lag"), [(6, 100), (12, 100), (200, 150)])
def test_very_late_dates_are_seldom_refused(rows, lag):
    rng, refused = np.random.default_rng(0), 0
    for seed in range(samples := 400 // rows):
        serials, dates = orders(rows, seed)
        dates += rng.exponential(lag, rows).astype(int) * DAY
        try:
            screened(serials, dates)
        except InputError:
            refused += 1
    assert refused <= 0.1 * samples


def test_serials_that_ignore_their_dates_are_refused():
    serials, dates = orders(200)
    with pytest.raises(InputError, match="do not rise"):
        screened(np.random.default_rng(0).permutation(serials), dates)


def test_a_step_is_found_and_a_serial_off_it_is_mistyped():
    serials, dates = orders(20)
    serials = 3 + 10 * serials
    serials[7] += 4
    sightings = screened(serials, dates)
    assert (sightings.step, sightings.mistyped.tolist()) == (10, [7])
    assert screened(serials, dates, detect=False).step == 1
    with pytest.raises(InputError, match="not a whole number of steps apart"):
        screened(serials, dates, step=7)


def test_a_far_first_row_is_trusted_on_request():
    serials, dates = orders(20)
    dates[0] -= 1000 * DAY
    assert screened(serials, dates, detect=False).kept.size == 20


def test_a_jump_each_new_year_is_no_season():
    rows = np.arange(24)
    serials = np.cumsum(np.random.default_rng(0).poisson(300, 24)) + 10**5 * (rows // 4)
    jumps = screened(serials, START + rows * 91 * DAY).jumps
    assert [before for before, _ in jumps] == [3, 7, 11, 15, 19]


@pytest.mark.parametrize("runs", [3, 5])
def test_several_restarts_are_found(runs):
    serials, dates = orders(60)
    serials = (serials - 57_300) % (36_500 // runs)
    assert screened(serials, dates).numbering.starts.size == 1 + np.sum(np.diff(serials) < 0)


@pytest.mark.parametrize("step", [10, 100])
def test_round_serials_that_lie_many_steps_apart_have_a_step(step):
    serials, dates = orders(20)
    assert screened(step * serials, dates).step == step
