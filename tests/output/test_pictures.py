import matplotlib.pyplot as plt
import pytest

import headcount as hc


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_interval_is_shaded_and_the_estimates_marked():
    ax = hc.estimate([30, 60, 90]).plot()
    assert legend(ax) == [
        "90% interval: 91 to 242",
        "Median: 113",
        "Mean: 133.9",
        "Most probable: 90",
    ]
    shaded = ax.collections[0].get_paths()[0].vertices[:, 0]
    assert (shaded.min(), shaded.max()) == (91, 242)


def test_a_heavy_tail_gets_a_readable_range():
    assert hc.estimate([60]).plot().get_xlim()[1] < 2500
    assert hc.estimate([60], prior=hc.PowerLaw(0.5)).plot().get_xscale() == "log"


def test_a_narrow_posterior_of_a_huge_count_is_resolved():
    ax = hc.estimate(hc.Serials.from_summary(10**17, 9 * 10**17 + 1)).plot()
    assert ax.get_xlabel().endswith("above 900,000,000,000,000,001")
    assert ax.lines[0].get_ydata()[:2] == pytest.approx([1 / 9, 8 / 81])


def test_it_draws_on_the_axes_given():
    _, ax = plt.subplots()
    assert hc.estimate([30, 60, 90]).plot(ax, kind="cdf") is ax
    assert ax.lines[0].get_ydata()[-1] > 0.95


@pytest.mark.parametrize(
    "prior", [hc.PowerLaw(1), hc.LogNormal.between(50, 500), hc.Discrete([99, 200])]
)
def test_prior_against_posterior(prior):
    assert legend(hc.estimate([30, 60, 90], prior=prior).plot(kind="prior"))[1] == "Posterior"


def test_a_power_law_is_straight_on_log_log_axes():
    ax = hc.plot_priors(hc.PowerLaw(1), hc.Uniform(upper=1000), log=True)
    x, y = ax.lines[0].get_data()
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert x * y == pytest.approx(x[0] * y[0])


def test_sensitivity_has_a_row_for_each_prior():
    table = hc.sensitivity([60], priors=[hc.Uniform(), hc.Uniform(upper=200), hc.PowerLaw(1)])
    assert table.plot().lines[0].get_xdata()[1:].tolist() == [109, 119]


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_command_writes_each_format(run, tmp_path, ending, start):
    assert run("serials", 30, 60, 90, "--plot", tmp_path / f"p.{ending}").exit_code == 0
    assert (tmp_path / f"p.{ending}").read_bytes().startswith(start)
