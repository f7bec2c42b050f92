"""What the answer says about the numbering, and its pictures."""

import json

import pytest

import headcount as hc

SPREAD = [41, 97, 188, 230, 342, 419, 475, 566, 633, 729, 804, 871]
BLOCKS = [start + serial for start in (0, 20_000, 73_412) for serial in SPREAD]


def words(serials, **options):
    return " ".join(hc.estimate(serials, **options).summary().split())


@pytest.mark.parametrize(
    ("serials", "phrases"),
    [
        ([30, 60, 90], ["1, 2, 3 and so on", "numbers were issued"]),
        ([100_234, 100_871], ["100001, 100002", "detect=False"]),
        ([30, 60, 90, 2000], ["from 1, 2000 set aside, giving 113", "check 2000"]),
        ([10, 20, 30, 40, 50, 60], ["steps of 10", "step=10 or step=1", "separate peaks"]),
        ([*SPREAD, 87_100], ["87100: out of line"]),
        ([1234, *(25 * serial + 3 for serial in SPREAD)], ["3, 28, 53", "1234: off the step"]),
        (BLOCKS, ["3 blocks", "73,453 to 74,283 (12 seen)"]),
        (list(range(48_213, 48_233)), ["unevenly sampled", "first='unknown'", "gaps=True"]),
        ([0, 4, 17], ["0, 1, 2 and so on"]),
    ],
)
def test_the_answer_says_how_the_serials_were_read(serials, phrases):
    said = words(serials)
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_a_plain_answer_offers_no_other_reading():
    assert "Readings" not in words([30, 60, 90])


def test_the_json_has_the_readings_and_the_textbook_figure(run):
    serials = [19, 40, 42, 60, 504]
    facts = json.loads(run("serials", *serials, "--json").stdout)
    textbook = json.loads(run("serials", *serials, "--json", "--no-detect").stdout)
    assert facts["numbering"]["textbook"]["median"] == textbook["median"] == 578
    assert sum(each["probability"] for each in facts["readings"]) == pytest.approx(1)
    assert (1, [504], 71) in [(r["first"], r["strays"], r["median"]) for r in facts["readings"]]
    assert "--no-gaps" in " ".join(facts["notes"]["Readings"])


def test_a_textbook_reading_beyond_the_bound_is_not_an_error():
    assert "textbook" not in words([*SPREAD, 87_100], prior=hc.PowerLaw(1, upper=5000))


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
