from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib import font_manager
from scipy import stats

import headcount as hc
from headcount._inference.average import Average
from headcount._output.figures import COLOURS, picture_bytes


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_interval_is_shaded_and_the_estimates_marked():
    ax = hc.estimate([30, 60, 90]).plot()
    assert legend(ax)[:4] == [
        "90% interval: 91 to 242",
        "Median: 113",
        "Mean: 133.9",
        "Most probable: 90",
    ]
    shaded = ax.collections[0].get_paths()[0].vertices[:, 0]
    assert (shaded.min(), shaded.max()) == (91, 242)


def test_the_legend_stays_clear_of_a_central_peak():
    ax = hc.proportion(140, 250).plot()
    ax.figure.set_size_inches(4.4, 3.8)
    ax.figure.canvas.draw()
    _, peak = ax.transData.transform((0.56, ax.lines[0].get_ydata().max()))
    assert peak < ax.get_legend().get_window_extent().y0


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


def test_sensitivity_has_a_row_for_each_prior_that_gives_an_answer():
    table = hc.sensitivity([60], priors=[hc.Uniform(), hc.Uniform(upper=200), hc.PowerLaw(1)])
    assert table.plot().lines[0].get_xdata().tolist() == [109, 119]
    assert table.plot().get_title("left").endswith("for 2 of 3 priors")


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_command_writes_each_format(run, tmp_path, ending, start):
    assert run("serials", 30, 60, 90, "--plot", tmp_path / f"p.{ending}").exit_code == 0
    assert (tmp_path / f"p.{ending}").read_bytes().startswith(start)


def picture_of(label):
    table = hc.estimate_groups({"g": [label, "b"], "n": [60, 80]}, serial="n", by="g")
    drawn = []
    picture_bytes(lambda ax: drawn.append(table.plot(ax)))
    return drawn[0]


def test_a_label_gets_an_installed_font_that_has_its_script(monkeypatch, caplog):
    stix = font_manager.findfont("STIXGeneral")  # It comes with Matplotlib, and has this letter.
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [stix])
    fonts = {each.get_text(): each.get_font() for each in picture_of("の").get_yticklabels()}
    assert fonts["の"].get_file() == stix
    assert not caplog.text


def test_without_such_a_font_the_picture_and_the_log_say_so(monkeypatch, caplog):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    assert "No installed font" in picture_of("東京").figure.get_supxlabel()
    assert "No installed font" in caplog.text


def test_threads_draw_the_same_pictures_as_one_does():
    def draw(highest):
        return picture_bytes(lambda ax: hc.estimate([highest]).plot(ax, log=True))

    highest = [60, 10**9, 10**11]  # Powers of ten go through the parser of formulas.
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(draw, highest)) == list(map(draw, highest))


class Bump(hc.Evidence):
    """A likelihood that is normal in log N."""

    def __init__(self, centre, width):
        self.centre, self.width = centre, width

    def log_likelihood(self, n):
        return stats.norm.logpdf(np.log(n), np.log(self.centre), self.width)

    def landmarks(self):
        return [self.centre]


@pytest.mark.parametrize(("share", "widths"), [(0.6, (0.03, 0.6)), (0.92, (0.4, 0.01))])
def test_both_of_two_distant_peaks_show_with_their_true_areas(share, widths):
    models = zip(np.log([share, 1 - share]), map(Bump, (300, 10**6), widths), strict=True)
    ax = hc.estimate(Average(list(models))).plot()
    x, y = ax.lines[0].get_data()
    assert ax.get_xscale() == "log"
    for side, area in ((x < 20_000, share), (x > 20_000, 1 - share)):
        assert np.trapezoid(y[side], np.log(x[side])) == pytest.approx(area, abs=0.03)
        assert y[side].max() > ax.get_ylim()[1] / 20


def test_several_on_one_axes_get_colours_a_legend_and_one_scale():
    ax = hc.proportion(14, 25).plot()
    hc.proportion(400, 500).plot(ax, label="$5 coin", title="Coins")
    hc.proportion(1, 9).plot(ax, label="bent", color="black")
    assert legend(ax) == ["0.56 (0.40 to 0.71)", r"\$5 coin", "bent"]
    assert [line.get_color() for line in ax.lines] == [*COLOURS[:2], "black"]
    assert ax.get_title() == "Coins"
    assert all(line.get_ydata().max() < ax.get_ylim()[1] for line in ax.lines)


def test_several_posteriors_spread_over_the_width():
    posteriors = [hc.estimate([60], prior=hc.PowerLaw(a, upper=1000)) for a in (0.5, 1, 2)]
    ax = None
    for posterior in posteriors:
        ax = posterior.plot(ax)
    along = (ax.transScale + ax.transLimits).transform
    assert along((posteriors[0].median(), 0))[0] > 1 / 3
    assert 0.85 < along((posteriors[0].interval().high, 0))[0] < 1


def test_the_posterior_drops_to_zero_below_the_highest_serial():
    n = hc.estimate([30, 60, 90])
    x, y = n.plot(kind="prior").lines[1].get_data()
    assert x[0] < 30
    assert (x[1:3].tolist(), y[:3].tolist()) == ([90, 90], [0, 0, pytest.approx(n.pmf(90))])


def test_draws_are_shown_as_a_density_and_have_no_most_probable_value():
    draws = hc.Discrete(np.random.default_rng(0).normal(0, 1, 40_000))
    x, y = draws.plot().lines[0].get_data()
    assert y == pytest.approx(stats.norm.pdf(x), abs=0.03)
    assert "most probable" not in draws.summary()


def test_cleared_axes_forget_their_curves():
    ax = hc.proportion(14, 25).plot(label="old")
    ax.clear()
    assert legend(hc.proportion(1, 9).plot(ax, label="new")) == ["new"]


@pytest.mark.parametrize("prior", [hc.PowerLaw(3), hc.Discrete(range(1, 1001))])
def test_the_likelihood_owes_nothing_to_the_prior(prior):
    seen = hc.Serials([30, 60], replace=True, detect=False)
    x, y = hc.estimate(seen, prior=prior).plot(kind="likelihood").lines[0].get_data()
    assert y == pytest.approx((60 / x) ** 2)


def test_the_likelihood_of_a_proportion():
    ax = hc.proportion(3, 4, prior=hc.Beta(50, 50)).plot(kind="likelihood")
    p, y = ax.lines[0].get_data()
    assert y == pytest.approx(p**3 * (1 - p) / (0.75**3 * 0.25))


def test_the_unit_names_the_axis():
    n = hc.estimate([30, 60, 90])
    assert n.plot(unit="tanks").get_xlabel() == "Tanks"
    assert n.plot(unit="tanks", xlabel="tanks built").get_xlabel() == "tanks built"


@pytest.mark.parametrize(
    ("result", "options", "message"),
    [
        (hc.Beta(2, 3), {"color": "blurple"}, "no colour"),
        (hc.Beta(2, 3), {"kind": "likelihood"}, "Use one of: density, cdf"),
    ],
)
def test_bad_options_are_refused(result, options, message):
    with pytest.raises(hc.InputError, match=message):
        result.plot(**options)
