"""The check of fit, the weights of the models, and what a reviewer is shown."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import headcount as hc
from headcount._core.parameters import parameters_of
from headcount._inference.check import FitCheck, Widened, check_fit

FITTED = np.array([400.0, 300, 200, 100, 50, 30, 20, 10])


@pytest.mark.parametrize("scale", [1, 1.4, 1.7])
def test_the_p_value_is_that_of_chi_squared(scale):
    seen = FITTED + scale * np.array([20, -15, 12, -9, -7, 5, -4, -2])
    expected = stats.chisquare(seen, FITTED, ddof=1).pvalue
    assert check_fit(seen, FITTED, FITTED, 2).p_value == pytest.approx(expected, rel=0.05)


def test_a_true_model_is_seldom_refuted_even_with_sparse_counts():
    rng, means = np.random.default_rng(0), 40 * 0.6 ** np.arange(20)
    checks = [check_fit(rng.poisson(means), means, means, 0) for _ in range(2000)]
    assert np.mean([not each.fits for each in checks]) < 0.02
    assert np.mean([each.dispersion**0.5 for each in checks]) < 1.06


def test_scatter_widens_but_the_same_misfit_in_one_run_refutes():
    size = 1.8 * np.sqrt(FITTED)
    scatter = check_fit(FITTED + size * np.tile([1, -1], 4), FITTED, FITTED, 0)
    assert scatter.fits
    assert scatter.dispersion == pytest.approx(1.8**2, rel=0.02)
    assert not check_fit(FITTED + size * np.repeat([1, -1], 4), FITTED, FITTED, 0).fits


def test_too_few_counts_leave_nothing_to_check():
    assert check_fit(FITTED[:2], FITTED[:2] / 2, FITTED[:2], 2) == FitCheck()


def test_four_times_the_dispersion_doubles_the_width():
    samples = hc.Recaptures.from_counts(9000, 9000, 900, equal_catchability=True)
    plain, wide = (hc.estimate(each).std() for each in (samples, Widened(samples, 4)))
    assert wide / plain == pytest.approx(2, rel=0.02)


WAVES = [300, 360, 400, 340, 250, 280, 290, 240], [0, 51, 107, 122, 127, 101, 26, 34]
UNEVEN = [16416, 10858, 6458, 18859, 4952, 5317, 5568, 3816], [90, 120, 110, 140, 100, 130, 125, 95]


@pytest.mark.parametrize("equal", [False, True])
def test_two_waves_of_fish_fit_no_model(equal):
    answer = hc.estimate(hc.Recaptures.from_schnabel(*WAVES, equal_catchability=equal))
    caught, again = np.array(WAVES)
    classical = caught @ (np.cumsum(caught - again) - (caught - again)) / (again.sum() + 1)
    opening = " ".join(answer.summary().partition("\n\n")[0].split())
    assert opening.startswith("No model fits")
    assert f"{(caught - again).sum():,}" in opening.partition(". ")[0]
    assert f"{classical:,.0f}" in opening.partition(". ")[0]
    assert answer.to_dict()["headline"]["median"] is None


def test_uneven_passes_refute_the_textbook_and_not_the_default():
    assert not hc.Removals(*UNEVEN, equal_catchability=True).fit_check.fits
    low, high = hc.estimate(evidence := hc.Removals(*UNEVEN)).interval()
    assert evidence.fit_check.fits
    assert low < 90_000 < high


def test_a_row_of_a_table_says_that_no_model_fits():
    calm = [40, 45, 38, 50], [0, 6, 10, 17]
    rows = {"caught": WAVES[0] + calm[0], "recaptured": WAVES[1] + calm[1]}
    groups = hc.recapture_groups({"river": ["A"] * 8 + ["B"] * 4, **rows}, "river")
    assert groups["note"][0].startswith("No model fits")
    assert groups["median"].tolist() == [None, groups.posterior("B").median()]
    assert "'trap-shy'" in groups.methods()


def test_weights_multiply_the_models_odds():
    usual, changed = (
        {row["model"]: row for row in hc.estimate(hc.Removals([72, 56, 46], models=each)).models}
        for each in (None, {"equal catchability": 0.9})
    )
    assert changed["equal catchability"]["prior"] == pytest.approx(0.9)
    factors = [
        [rows[name]["probability"] / rows[name]["prior"] for name in usual]
        for rows in (usual, changed)
    ]
    assert np.ptp(np.log(np.divide(*factors))) < 1e-3


def test_a_model_alone_is_the_textbook(run):
    words = ["recapture", "23", "19", "4", "--json", "--model"]
    answer = json.loads(run(*words, "unequal catchability=0").stdout)
    assert (answer["median"], answer["low"], answer["high"]) == (122, 69, 293)
    assert "equal catchability, unequal" in run(*words, "shy=1").output


def test_sensitivity_varies_the_dependence_of_two_samples():
    table = hc.sensitivity(hc.Recaptures.from_counts(5000, 5000, 600))
    medians = dict(zip(table["prior"], table["median"], strict=True))
    assert medians["unrelated samples"] == pytest.approx(5000**2 / 600, rel=0.05)
    assert medians["closely related samples"] > 1.5 * medians["unrelated samples"]
    assert table.decided_by != "data"
    assert "closely related samples" in table.verdict


def test_the_methods_and_the_manual_state_the_priors_in_use():
    page = (Path(__file__).parents[2] / "docs" / "models" / "recaptures.md").read_text()
    stated, meaning = set(), ""
    for first, value in re.findall(r"^\|(.*?)\| (.*?) \|", page, re.MULTILINE):
        stated.add((meaning := first.strip() or meaning, value))
    for evidence in (
        hc.Recaptures.from_counts(23, 19, 4),
        hc.Recaptures.from_schnabel([40, 45, 38], [0, 6, 10]),
        hc.Recaptures({"100": 9, "010": 8, "001": 7, "110": 2, "101": 3, "011": 1}),
        hc.Removals([72, 56, 46]),
    ):
        methods = hc.estimate(evidence).methods()
        for model in evidence.averaged.values():
            for row in parameters_of(model.priors) if model.priors else ():
                assert not row.value or f"{row.meaning} was {row.value}" in methods
                assert not row.value or (row.meaning, str(row.value)) in stated
