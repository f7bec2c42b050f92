"""What the answer says about the numbering, and its picture."""

import json

import pytest
from matplotlib.figure import Figure

import headcount as hc
from headcount._output.figures import Style
from headcount._serials.explanation.numbering import explain_numbering

SPREAD = [41, 97, 188, 230, 342, 419, 475, 566, 633, 729, 804, 871]
BLOCKS = [start + serial for start in (0, 20_000, 73_412) for serial in SPREAD]


def explain(serials, **options):
    return explain_numbering(None, hc.estimate(serials, **options), 0.9)


def words(answer):
    return " ".join(sentence for section in answer.sections for sentence in section.sentences)


@pytest.mark.parametrize(
    ("serials", "phrases"),
    [
        ([30, 60, 90], ["1, 2, 3 and so on", "numbers issued"]),
        ([100_234, 100_871], ["100001, 100002", "--no-detect", "also plausible"]),
        ([30, 60, 90, 900], ["with 900 set aside, the estimate is 113 (90% interval 91 to 242)"]),
        ([5, 10, 15, 20, 25, 30], ["steps of 5", "--step 5"]),
        ([*SPREAD, 87_100], ["87100: out of line", "as a random sample would be"]),
        ([1234, *(25 * serial + 3 for serial in SPREAD)], ["3, 28, 53", "1234: off the step"]),
        (BLOCKS, ["3 separate blocks", "73,453 or below to at least 74,283 (12 seen)"]),
        (list(range(48_213, 48_233)), ["20 count as 1 random serial", "--first unknown"]),
        ([0, 4, 17], ["0, 1, 2 and so on"]),
    ],
)
def test_the_answer_says_how_the_serials_were_read(serials, phrases):
    said = words(explain(serials))
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_a_plain_answer_offers_no_other_reading():
    assert [section.title for section in explain([30, 60, 90]).sections] == [
        "Numbering",
        "Classical",
    ]


def test_the_textbook_figure_is_the_one_that_the_flag_restores():
    serials = [*SPREAD, 87_100]
    textbook = hc.estimate(hc.Serials(serials, detect=False))
    answer = explain(serials)
    facts = json.loads(json.dumps(answer.facts, allow_nan=False))["numbering"]
    assert facts["strays"] == [87_100]
    assert facts["textbook"]["median"] == textbook.median()
    assert f"gives {textbook.median():,}" in words(answer)


def test_a_textbook_reading_beyond_the_bound_is_not_an_error():
    answer = explain([*SPREAD, 87_100], prior=hc.PowerLaw(1, upper=5000))
    assert "no answer under this prior" in words(answer)


@pytest.mark.parametrize("serials", [[60], BLOCKS, [10**20 + 1234 + serial for serial in SPREAD]])
def test_the_picture_shows_each_serial_at_a_place_of_its_own(serials):
    ax = Figure().subplots()
    explain(serials).pictures[0].draw(ax, Style())
    places = {x for line in ax.lines if line.get_marker() == "o" for x in line.get_xdata()}
    assert len(places) == len(serials)
