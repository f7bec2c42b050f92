"""What the answer says about the numbering, and its pictures."""

import json
from pathlib import Path

import pytest

import headcount as hc
from headcount._core.parameters import parameters_of
from headcount._serials.model.priors import PRIORS

SPREAD = [41, 97, 188, 230, 342, 419, 475, 566, 633, 729, 804, 871]
BLOCKS = [start + serial for start in (0, 20_000, 73_412) for serial in SPREAD]


def words(serials, **options):
    return " ".join(hc.estimate(serials, **options).summary().split())


@pytest.mark.parametrize(
    ("serials", "phrases"),
    [
        ([30, 60, 90], ["113 numbers were issued, if they run 1, 2, 3 and so on", "are in use"]),
        ([100_234, 100_871], ["100001, 100002", "The textbook answer"]),
        ([30, 60, 90, 2000], ["with 2000 set aside", "gaps=True"]),
        ([25, 47, 55, 105, 115], ["About 131", "1, 3, 5 and so on", "step=2"]),
        ([*SPREAD, 87_100], ["with 87100 set aside"]),
        ([1234, *(25 * serial + 3 for serial in SPREAD)], ["3, 28, 53", "1234 set aside"]),
        (BLOCKS, ["3 blocks", "73,453 to 74,283"]),
        (list(range(48_213, 48_233)), ["seen in clumps", "first='unknown'"]),
        ([0, 4, 17], ["0, 1, 2 and so on"]),
    ],
)
def test_the_answer_says_how_the_serials_were_read(serials, phrases):
    said = words(serials)
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_a_plain_answer_asks_nothing():
    assert not hc.estimate([30, 60, 90]).questions


def test_separate_peaks_are_named_in_place_of_the_median(run):
    facts = json.loads(run("serials", 203, 217, 250, "--json").stdout)
    first = words([203, 217, 250]).split(":")[0]
    assert "; or about" in first
    assert "if they run 1, 2, 3 and so on" in first
    assert not 120 < facts["headline"]["median"] < 250
    assert "314" in words([203, 217, 250])


@pytest.mark.parametrize(
    "serials", [[19, 40, 42, 60, 504], [203, 217, 250], [25, 47, 55, 105, 115]]
)
def test_choices_lead_to_an_answer_and_never_in_a_circle(serials):
    def settle(stated):
        for question in hc.estimate(hc.Serials(serials, **stated)).questions:
            for choice in question.choices:
                assert stated | choice.options != stated
                settle(stated | choice.options)

    assert hc.estimate(serials).questions
    settle({})


def test_the_json_has_both_figures_the_readings_and_the_textbooks(run):
    serials = [19, 40, 42, 60, 504]
    facts = json.loads(run("serials", *serials, "--json").stdout)
    textbook = json.loads(run("serials", *serials, "--json", "--no-detect").stdout)
    assert facts["numbering"]["textbook"]["median"] == textbook["median"] == 578
    assert textbook["in_use"] == {name: textbook[name] for name in ("median", "low", "high")}
    assert facts["in_use"]["median"] == hc.estimate(serials).in_use.median()
    assert sum(each["probability"] for each in facts["readings"]) == pytest.approx(1)
    assert (1, [504], 71) in [(r["first"], r["strays"], r["median"]) for r in facts["readings"]]


def test_a_summary_has_the_classical_figure_beside_ours(run):
    said = " ".join(run("serials", "--seen", 23, "--highest", 12_955).stdout.split())
    assert "About 13,400" in said
    assert "Unbiased estimate 13,500" in said  # 12,955 (1 + 1/23) - 1 is 13,517.


def test_a_textbook_reading_beyond_the_bound_is_not_an_error():
    assert "textbook" not in words([*SPREAD, 87_100], prior=hc.PowerLaw(1, upper=5000))


def test_the_methods_and_the_models_page_have_the_codes_parameters():
    page = (Path(__file__).parents[2] / "docs/models/serials.md").read_text(encoding="utf-8")
    rows = [
        f"| `{p.name}` | {p.value:g} | {p.meaning} | {p.source} |" for p in parameters_of(PRIORS)
    ]
    assert [line for line in page.splitlines() if line.startswith("| `")] == rows
    assert f"skips {PRIORS.skips:g}" in hc.estimate([30, 60, 90]).methods()


def test_the_main_picture_shows_the_count_in_use():
    legend = hc.estimate([30, 60, 90]).plot().get_legend()
    assert legend.get_texts()[-1].get_text().startswith("In use")


@pytest.mark.parametrize("serials", [[60], BLOCKS, [10**20 + 1234 + serial for serial in SPREAD]])
@pytest.mark.parametrize(("kind", "marker"), [("serials", "o"), ("numbering", "|")])
def test_a_picture_shows_each_serial_at_a_place_of_its_own(serials, kind, marker):
    ax = hc.estimate(serials).plot(kind=kind)
    places = {x for line in ax.lines if line.get_marker() == marker for x in line.get_xdata()}
    assert len(places) == len(serials)


def test_the_number_line_shows_holes_as_unissued():
    (stairs,) = hc.estimate(BLOCKS).plot(kind="numbering").patches
    between = stairs.get_data().values[1:36]
    assert between[[11, 23]].max() < 0.01
    assert sorted(between)[2] > 0.9


def test_a_mode_far_below_the_interval_is_not_offered_as_an_estimate():
    pairs = hc.estimate([1234, 1235, 5678, 5679, 9012, 9013, 20345, 20346])
    assert pairs.mode() < 100 < 20_000 < pairs.interval().low
    assert "most probable" not in pairs.summary()
    assert "most probable 90" in hc.estimate([30, 60, 90]).summary()
