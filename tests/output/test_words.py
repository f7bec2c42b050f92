import json
import math
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import headcount as hc
from headcount._core.rounding import Rounding

POWERS = {"million": 6, "billion": 9, "trillion": 12}
HOSTILE = "\x1b[31m{0} %s $x$\n"


def read(text):
    digits, _, name = text.replace(",", "").partition(" ")
    return Decimal(digits) * 10 ** POWERS.get(name, 0)


def textbook(serials):
    return hc.estimate(hc.Serials(serials, first=1, detect=False))


def first_line(result, **words):
    return " ".join(result.summary(**words).split("\n\n")[0].split())


@pytest.mark.parametrize(
    ("figures", "limits", "written"),
    [
        ((113, 91, 242), [90], ["113", "91", "242"]),
        (
            (433_242_154, 349_794_112, 933_386_004),
            [],
            ["430 million", "350 million", "930 million"],
        ),
        ((50_115, 29_739, 78_200), [], ["50,000", "30,000", "78,000"]),
        (
            (1_000_693, 1_000_051, 1_002_999),
            [1_000_001],
            ["1,000,700", "1,000,100", "1,003,000"],
        ),
        ((1_517, 1_204, 3_268), [1_204], ["1,500", "1,204", "3,300"]),
        ((1_300, 1_020, 1_968), [1_000, 1_969], ["1,300", "1,020", "1,968"]),
        ((308, 288, 1_952_230), [], ["308", "288", "2.0 million"]),
        ((43 * 10**20, 3 * 10**21, 9 * 10**21), [], ["4.3e+21", "3.0e+21", "9.0e+21"]),
        ((0.5597, 0.5079, 0.6106), [0, 1], ["0.56", "0.51", "0.61"]),
        ((0.9439, 0.7791, 0.9957), [0, 1], ["0.94", "0.78", "0.996"]),
        ((0.0023, 0.00017, 0.0099), [0, 1], ["0.0023", "0.00017", "0.0099"]),
        ((12_486, 12_486, 12_486), [], ["12,486"] * 3),
    ],
)
def test_figures_are_rounded_to_the_interval(figures, limits, written):
    assert list(map(Rounding(*figures, limits), figures)) == written


@given(st.integers(1, 10**20), *[st.integers(0, 18).flatmap(lambda e: st.integers(0, 10**e))] * 3)
def test_rounding_keeps_the_order_and_moves_nothing_far(seen, slack, below, above):
    low, median, high = seen + slack, seen + slack + below, seen + slack + below + above
    write = Rounding(median, low, high, [seen])
    shown = [read(write(each)) for each in (low, median, high)]
    assert seen <= shown[0] <= shown[1] <= shown[2]
    for exact, rounded in zip((low, median, high), shown, strict=True):
        assert 20 * abs(exact - rounded) <= min(exact, high - low)


def test_people_get_rounded_figures_and_programs_every_digit(run):
    words = "serials", 12345678, 200000000, 343912345, "--no-detect"
    assert " ".join(run(*words).stdout.split()).startswith(
        "About 430 million numbers were issued, if they run 1, 2, 3 and so on: "
        "90% likely between 350 million and 930 million."
    )
    median = json.loads(run(*words, "--json").stdout)["median"]
    assert median == pytest.approx(343912345 * 2 ** (1 / 3), abs=2)


@pytest.mark.parametrize("highest", [1_204, 10_449, 343_912_345])
def test_no_figure_falls_below_what_was_seen(highest):
    serials = [highest // 4, highest // 2, highest]
    low = re.search(r"between (.*) and", first_line(textbook(serials), prob=0.999))[1]
    assert highest <= read(low) <= 1.05 * highest
    seen = {"plant": ["A"] * 3, "serial": [10**9 + each for each in serials]}
    table = hc.estimate_groups(seen, serial="serial", by="plant", first=10**9 + 1, prob=0.999)
    header, row = (line.split() for line in table.summary().split("\n\n")[1].splitlines()[:2])
    assert highest <= read(row[header.index("low")]) <= 1.05 * highest


def test_nor_does_a_row_beneath_a_subtotal():
    serials = [f"{prefix}{10**6 + each}" for prefix in "AB" for each in (301, 602, 1204)]
    seen = {"model": ["X"] * 6, "serial": serials}
    table = hc.estimate_groups(seen, serial="serial", by="model", first=10**6 + 1, prob=0.999)
    rows = [line.split() for line in table.summary().splitlines() if "1,001,204" in line]
    assert [row[-2] for row in rows] == ["1,204"] * 2


def test_a_missing_mean_is_left_blank_in_print_alone():
    table = hc.sensitivity(textbook([60]))
    assert table["mean"][0] == math.inf
    assert "infinite" not in table.summary() + table._repr_html_()


@pytest.mark.parametrize(
    ("result", "start"),
    [
        (
            lambda: textbook([30, 60, 90]),
            "About 113 tanks, if the numbers run 1, 2, 3 and so on: 90% likely between 91 and 242.",
        ),
        (lambda: hc.proportion(140, 250), "The proportion of tanks is about 0.56: "),
        (lambda: hc.Probes(0, 10, 1000).bound(), "There are at most 205 tanks, with 90% "),
    ],
)
def test_the_unit_names_what_is_counted(result, start):
    assert first_line(result(), unit="tanks").startswith(start)


def test_unit_and_title_stay_text(run, tmp_path):
    words = "serials", 30, 60, 90, "--unit", HOSTILE, "--title", HOSTILE
    title, _, answer, *_ = run(*words, "--plot", tmp_path / "p.svg").stdout.splitlines()
    assert title == r"\x1b[31m{0} %s $x$"
    assert title in answer
    assert r"\x1b[31m{0} %s" in (tmp_path / "p.svg").read_text()
    assert json.loads(run(*words, "--json").stdout)["title"] == HOSTILE.strip()


def test_a_unit_must_be_text():
    with pytest.raises(hc.InputError, match="unit is 3"):
        hc.proportion(1, 2).summary(unit=3)
