import numpy as np
import pytest

from headcount import InputError
from headcount._lesson.lesson import Lesson


def lesson(problem, seen, exponent=0, upper=1000, **more):
    texts = {"problem": problem, "seen": seen, "exponent": exponent, "upper": upper, "axis": 1000}
    return Lesson({name: [str(value)] for name, value in (texts | more).items()}, seed=0)


@pytest.mark.parametrize(("problem", "step"), [("Locomotives", 0), ("Taxis", 1)])
@pytest.mark.parametrize("seen", ["30 60 90", "500 510 520"])
def test_the_figures_are_the_blackboards_even_for_serials_that_look_odd(problem, step, seen):
    highest = int(seen.split()[-1])
    n = np.arange(highest, 801.0)
    weights = n**-0.5 / (n * (n - step) * (n - 2 * step))
    weights /= weights.sum()
    found = lesson(problem, seen, exponent=0.5, upper=800).estimates()
    assert found["Mean"] == pytest.approx(n @ weights)
    assert found["Median"] == n[np.searchsorted(weights.cumsum(), 0.5)]
    assert found["Mode"] == highest


def test_commas_part_observations_or_thousands():
    assert lesson("Taxis", "30,60, 1,250", upper=2000).seen == [30, 60, 1250]


def test_the_share_of_live_cells():
    cells = lesson("Cells", "1 1 1 0 0 0 0 0 0 0")
    found = cells.estimates()
    assert [found[name] for name in ("Mean", "Mode", "Classical")] == pytest.approx(
        [1 / 3, 0.3, 0.3]
    )
    # R's binom.test(3, 10, conf.level = 0.9).
    assert cells.intervals(cells.seen)["90% confidence"] == pytest.approx(
        (0.0873, 0.6066), abs=1e-4
    )


def test_the_posterior_curve_is_the_prior_times_the_likelihood_on_an_axis_from_0():
    curves = lesson("Taxis", "33 125 246", exponent=1, upper=600).curves()
    prior, likelihood, posterior = (panel[0] for panel in curves.values())
    product = prior[:, 1] * likelihood[:, 1]
    assert posterior[0, 0] == 0
    assert posterior[:, 1] == pytest.approx(product / product.max())


@pytest.mark.parametrize("problem", ["Taxis", "Cells"])
def test_intervals_hold_as_often_as_they_promise(problem):
    seen, hidden = ("10 20 30", 700) if problem == "Taxis" else ("1 0 1", 0.4)
    _, _, *rows = lesson(problem, seen, hidden=hidden).coverage()
    *credible, confidence = ([int(cell[:-1]) for cell in row[1:]] for row in rows)
    assert [over_prior for _, over_prior in credible] == pytest.approx([90, 90], abs=5)
    assert min(confidence) > 85


def test_drawing_taxis_ends_when_all_have_been_seen():
    seen = ""
    for _ in range(6):
        moves = {each.label: each.options for each in lesson("Taxis", seen, hidden=5).game()}
        (seen,) = moves.get("Draw one", {"seen": [seen]})["seen"]
    assert "Draw one" not in moves
    assert sorted(seen.split()) == list("12345")


@pytest.mark.parametrize(("problem", "seen"), [("Taxis", "2000"), ("Taxis", "x"), ("Cells", "2")])
def test_an_impossible_observation_is_named(problem, seen):
    with pytest.raises(InputError, match=seen[0]):
        lesson(problem, seen).estimates()
