"""Serials as collectors write them: masks, remarks, codes beside the counter, and patterns."""

import re

import numpy as np
import polars as pl
import pytest

from headcount import InputError, Question, Serials, estimate_groups
from headcount._groups.reader import read_groups
from headcount._serials.reader import formats
from headcount._serials.reader.codes import find_code, inner_code
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.values import read_serials

CODED = "K7 41 00 04|K7 41 00 09|K7 42 00 17|K7 42 00 26|K7 43 00 31|K7 43 00 44|K7 43 00 47"


def read(cells, **form):
    return read_serials(cells.split("|"), SerialFormat(**form))


def grouped(data, by=None):
    return read_groups(data, None, by, SerialFormat(), trend=None, step=1, skip_unreadable=False)


@pytest.mark.parametrize(
    ("cells", "least", "greatest"),
    [
        *[
            (f"10412|{cell}", 19000, 19999)
            for cell in ["19xxx", "19XXX", "19***", "19???", "19###", "19___", "19,xxx", "19 xxx"]
        ],
        *[(f"10412|{cell}", 12045, 12945) for cell in ["12x45", "12X45", "12?45", "12*45"]],
        *[(f"10412|1400{mark}", 14000, 14009) for mark in "xX?*"],
        ("10412|xx345", 345, 99345),
        ("A120|A19xxx|Axxx", 0, 999),
        ("123x|456x", 4560, 4569),
        ("A10412-4|A19xxx", 19000, 19999),
        ("A10412-4|A19xxx-x", 19000, 19999),
        ("INV-2023-0045|INV-2023-01xx (paid)", 100, 199),
        ("5YJ3E1EA1HF000642|5YJ3E1EAXHF003xxx", 3000, 3999),
    ],
)
def test_masked_digits_give_a_range(cells, least, greatest):
    [sample] = read(cells).samples().values()
    assert sample.masked[-1].tolist() == [least, greatest]
    assert any(note.startswith("Digits are hidden in") for note in sample.notes)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("1204X|1377X|1500|1600", ["", "#X"]),
        ("XX1204|XX1377", ["XX"]),
        ("1204 North|1377 North|88 South|120 south", ["#NORTH", "#SOUTH"]),
        ("12X045|12X377", ["12X"]),
        ("1204 XL|1377 XL", ["#XL"]),
        ("1204 ABC|1377 ABC", ["#ABC"]),
    ],
)
def test_letters_of_a_series_are_no_masks_or_remarks(cells, labels):
    found = read(cells)
    assert (found.names, found.greatest) == (labels, None)


@pytest.mark.parametrize(
    "remark",
    [
        " (boxed)",
        "[eBay 2021]",
        " boxed",
        " in box",
        " w/ case",
        ", mint",
        " - sold 2019",
        " MINT",
        " (UK)",
        ' "boxed"',
        " (lens 1234567)",
    ],
)
def test_remarks_are_set_aside_and_counted(remark):
    found = read(f"A120|A1333{remark}|A1400{remark}")
    assert (found.names, found.serials.tolist()) == (["A"], [120, 1333, 1400])
    assert found.notes == [f"A remark was set aside in 2 serials, such as 'A1333{remark}'."]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("412/2024|1877/2024|935/2024", {"#/2024": [412, 1877, 935]}),
        ("412/2024|935/2023", {"#/2023": [935], "#/2024": [412]}),
        ("412/24|935/24|77/23|501/23", {"#/23": [77, 501], "#/24": [412, 935]}),
        ("12/500|37/500|100/250", {"#/250": [100], "#/500": [12, 37]}),
        ("12/500|37/250", {"#/250": [37], "#/500": [12]}),
        ("12/500|37 / 500|No. 99 of 500", {"#/500": [12, 37, 99]}),
        ("2024-10-21-0035|2024-10-21-0389", {"2024-10-21": [35, 389]}),
        ("1. 412|2. 877|4. 935|5. 203|6. 490", {"": [412, 877, 935, 203, 490]}),
        (
            "202100053|202100170|202200040|202300249|202300071",
            {"2021": [53, 170], "2022": [40], "2023": [249, 71]},
        ),
        ("INV-0412-2024|INV-0935-2024", {"INV#-2024": [412, 935]}),
        ("2023-05-0045|2023-06-0012", {"2023-05": [45], "2023-06": [12]}),
        ("20240315-7|20240315-12|20240316-7", {"20240315": [7, 12], "20240316": [7]}),
        (
            "2305.12345|arXiv:2306.00012v2|https://arxiv.org/pdf/2306.04412.pdf",
            {"2305": [12345], "2306": [12, 4412]},
        ),
        ("AU11463067-4|AU50759741-6|AU52407682", {"AU": [11463067, 50759741, 52407682]}),
        ("412-7|935-0|877-X|203-5", {"": [412, 935, 877, 203]}),
        ("1204-1|1204-2|1377-1|1500-2", {"#-1": [1204, 1377], "#-2": [1204, 1500]}),
        ("Leica M3 700123|Leica M3 812345", {"LEICA M3": [700123, 812345]}),
        (CODED, {"K7 41 00": [4, 9], "K7 42 00": [17, 26], "K7 43 00": [31, 44, 47]}),
        ("1. 412|2. 877|3. 935", {"": [412, 877, 935]}),
        ("1 412|2 877|3 935|4 203|5 490", {"": [412, 877, 935, 203, 490]}),
        ("77014|77305|77590|7701010|7701098", {"77": [14, 305, 590, 1010, 1098]}),
        ("5YJ3E1EA1HF000642|5yj3e1eb3hf003560", {"5YJ HF": [642, 3560]}),
        ("5YJSA1DG5DFP28309", {"5YJ DFP": [28309]}),
        ("KNDJD733665000863|KNDJD733465004295", {"KND 65": [863, 4295]}),
        ("JTHBK262865000863|JTHBK262X65038840", {"JTH 65": [863, 38840]}),
        ("WVWZZZ1JZ3W386752", {"WVW 3W": [386752]}),
        ("1A9AB1234X1123045", {"1A9 X1123": [45]}),
    ],
)
def test_the_column_shows_the_counter(cells, expected):
    found = read(cells)
    assert {label: each.values.tolist() for label, each in found.samples().items()} == expected
    assert found.notes[0].startswith(f"{cells.split('|')[0]!r} was read as number ")


@pytest.mark.parametrize(
    "cells",
    [
        "123-4567|234-1290|871-3345|444-9812",
        "1 412|2 877|3 935",
        "1 412|2 877|4 935|5 203|6 490",
        "B412/24|B935/23",
        "12-3456|47-8812|03-1190|85-2207",
    ],
)
def test_a_doubt_is_a_question_whose_patterns_work(cells):
    with pytest.raises(Question, match="which is the counter") as question:
        read(cells)
    assert len(question.value.choices) > 1
    for choice in question.value.choices:
        first = re.search(r"is number (\d+)", choice.label)[1]
        assert read(cells, **choice.options).serials[0] == int(first)


def outcomes(cells):
    """Return the serials that each choice of the question about these cells gives."""
    with pytest.raises(Question) as question:
        read(cells)
    patterns = [each.options for each in question.value.choices if "pattern" in each.options]
    return [read(cells, **options).serials.tolist() for options in patterns]


@pytest.mark.parametrize("code", ["{0:%m%y}{1:04}", "8{0:%j}9{1:03}", "A{0:%W%y}{1:03}"])
def test_a_date_code_that_is_not_known_is_asked_about(code):
    rng = np.random.default_rng(0)
    days = np.datetime64("2018-01-01") + rng.integers(700, size=25)
    counters = rng.integers(1, 400, 25).tolist()
    assert counters in outcomes("|".join(map(code.format, days.tolist(), counters)))


@pytest.mark.parametrize(
    ("cells", "counters"),
    [
        ("03190412|07190877|11190935|01190203|05190490", [412, 877, 935, 203, 490]),
        ("031841|071987|111893|011920|051849|091915|121866", [41, 87, 93, 20, 49, 15, 66]),
    ],
)
def test_a_few_or_short_date_codes_are_asked_about(cells, counters):
    assert counters in outcomes(cells)


@pytest.mark.parametrize("cells", ["03200412|07200877|11200935", "10012|20045|30007|40033"])
def test_digits_that_may_be_a_code_or_round_blocks_are_pointed_out(cells):
    found = read(cells)
    assert found.serials.tolist() == list(map(int, cells.split("|")))
    assert "hardly vary" in found.notes[0]


def test_a_date_among_many_dated_serials_is_refused():
    with pytest.raises(InputError, match="is a date"):
        read("|".join([*(f"2023-05-{7 * at:04}" for at in range(99)), "2023-05-01"]))


def test_a_point_may_separate_thousands():
    assert outcomes("1.204|2.317|950") == [[1204, 2317, 950]]


def test_a_vin_without_a_check_digit_or_inner_letters_is_asked_about():
    assert outcomes("ZFA18800004123456|ZFA18800004200017")[0] == [123456, 200017]


@pytest.mark.parametrize("cell", ["1333??", "1333 ??", "1333**"])
def test_marks_after_a_whole_number_are_a_doubt(cell):
    with pytest.raises(InputError, match="in doubt"):
        read(f"1204|{cell}")


def test_a_counter_that_looks_like_years_is_a_question():
    with pytest.raises(InputError, match="'2018/23' is number 2018"):
        read("2018/23|2021/24|1954/24|1981/23|1985/24")


def test_words_of_condition_after_every_serial_are_remarks():
    assert read("120 boxed|455 mint|300 boxed|77 mint").names == [""]


def test_date_codes_are_months():
    rng = np.random.default_rng(0)
    months = np.delete(np.arange("2019-06", "2020-06", dtype="M8[M]"), 4).repeat(2)
    cells = [f"I{month.item():%y%m}{rng.integers(1, 800):05}" for month in months]
    table = grouped({"serial": cells})
    assert table.months.tolist() == months[::2].tolist()
    assert table.spacings.highest.max() < 800


@pytest.mark.parametrize(
    ("labels", "months"),
    [
        (["Mar 2024", "Jan 2024"], ["2024-01", "2024-03"]),
        (np.array(["2024-03-01", "2024-01-01"], "M8[D]").tolist(), ["2024-01", "2024-03"]),
        (["2024-03-05", "2024-01-01"], None),
        ([2009, 2011], None),
        ([1101, 1102], None),
    ],
)
def test_labels_that_are_months(labels, months):
    found = grouped({"when": labels, "serial": [30, 60]}, by="when").months
    assert (found if found is None else found.astype(str).tolist()) == months


def test_a_date_code_may_have_a_day():
    rng = np.random.default_rng(2)
    days = np.datetime64("2024-01-01") + rng.integers(200, size=20)
    cells = [f"{day.item():%y%m%d}{rng.integers(1, 60):03}" for day in days]
    assert read("|".join(cells)).labels == [cell[:6] for cell in cells]


def test_a_plain_counter_is_not_taken_for_a_code():
    rng = np.random.default_rng(1)
    for _ in range(3000):
        start, size = (int(10 ** rng.uniform(3, 9)) for _ in range(2))
        serials = start + rng.integers(size, size=rng.integers(5, 12))
        assert find_code(list(map(str, serials))) is None
        assert not inner_code(list(map(str, serials)))


@pytest.mark.parametrize("container", [list, np.array, lambda cells: [*cells, None]])
def test_numbers_are_plain_counters_whatever_they_look_like(container):
    dated = [190_000_000 + month * 100_000 + month**2 for month in range(1, 13)]
    for serials in dated, [77014, 77240, 77590, 7701010, 7701045, 7701098]:
        assert find_code(list(map(str, serials)))
        assert Serials(container(serials)).values.tolist() == serials
        assert grouped(pl.DataFrame({"serial": serials})).spacings.highest.tolist() == serials[-1:]


def test_blocks_and_clumps_are_not_taken_for_codes():
    rng = np.random.default_rng(3)
    for _ in range(2000):
        start, size = int(10 ** rng.uniform(4, 11)), int(10 ** rng.uniform(1.5, 4))
        starts = start + size * rng.integers(5, 1000, size=rng.integers(2, 7)).cumsum()
        serials = (starts[:, None] + rng.integers(size, size=(len(starts), 12))).ravel()
        assert find_code([*map(str, serials), str(7 * serials.max())]) is None


def test_typos_with_a_digit_too_many_are_no_widened_prefix():
    assert find_code([*map(str, range(77010, 77990, 70)), "771140", "774405"]) is None


def test_a_garbled_prefix_among_the_others_is_set_aside():
    found = read("340A-082|340B-426|169|340A-126|441-0182|340B-162")
    assert (list(found.samples()), found.skipped) == (["340A", "340B"], 2)
    assert "169 with the prefix left off and 182 with the prefix 441" in found.notes[-1]


def test_groups_keep_their_masked_serials():
    models = ["I", "I", "I", "II", "II", "III", "III"]
    cells = ["A120", "A3xx", "B7xx", "A1xx", None, "B455", "B460"]
    table = grouped({"model": models, "serial": cells}, by="model")
    assert list(zip(table.labels["model"], table.series, table.listed, strict=True)) == [
        ("I", "A", 1),
        ("I", "B", 0),
        ("II", "A", 0),
        ("III", "B", 2),
    ]
    masked = {group: ranges.tolist() for group, ranges in table.masked.items()}
    assert masked == {0: [[300, 399]], 1: [[700, 799]], 2: [[100, 199]]}


def test_a_column_of_kinds_is_pointed_out():
    data = {"model": ["Pro", "Pro", "Mini", "Mini"], "serial": ["A30", "A60", "B7", "B400"]}
    assert "If each model is numbered separately" in grouped(data).notes[-1]


def test_a_pattern_may_drop_digits_that_name_the_groups():
    cells = [f"{shop}-{serial}" for shop in range(1, 6) for serial in range(10, 90, 7)]
    assert "makes 12 serials of 60" in read("|".join(cells), pattern=r"-(?P<serial>\d+)").notes[-1]


def test_a_pattern_takes_the_masks_with_the_digits():
    found = read("A10412-4|A19xxx", pattern=r"(?P<group>[A-Z]+)\W*(?P<serial>\d+)")
    assert (found.serials.tolist(), found.greatest.tolist()) == ([10412, 19000], [10412, 19999])


@pytest.mark.parametrize(
    ("cells", "pattern", "note"),
    [
        (
            "A123|A22345",
            r"(?P<serial>\d{3})",
            "cuts a run of digits in 1 serial: 'A22345' gives 223",
        ),
        ("A123|A19xxx", r"(?P<serial>\d{3})", "cuts a run of digits in 1 serial: 'A19xxx'"),
        ("1-30|2-30|2-45", r"-(?P<serial>\d+)", "makes 2 serials of 3 different values"),
    ],
)
def test_a_pattern_loses_nothing_in_silence(cells, pattern, note):
    assert note in " ".join(Serials(cells.split("|"), pattern=pattern).account().seen)


def test_a_pattern_that_misses_the_counter_is_refused():
    with pytest.raises(
        InputError, match=r"(?s)1 serial of 7 different.*'K7 41 00 04' is number 04"
    ):
        read(CODED, pattern=r"(?P<group>[A-Z]+)\W*(?P<serial>\d+)")


def test_a_pattern_cannot_run_without_end(monkeypatch):
    monkeypatch.setattr(formats, "_SECONDS", 0.01)
    with pytest.raises(InputError, match="takes too long"):
        read("1" * 90 + "ab", pattern=r"(?P<serial>(\d|\d\d)+)+a$")
    with pytest.raises(InputError, match="not a regular expression"):
        read("1", pattern=r"(?P<serial>\d{99999999999})")


def test_a_compiled_pattern_keeps_its_flags():
    assert read("ab-7", pattern=re.compile(r"AB - (?P<serial>\d+)", re.I | re.X)).serials[0] == 7


def test_a_month_that_is_a_digit_or_a_letter_is_a_code():
    serials = ["710412", "712877", "790935", "7N0610", "7N2046", "7D2823", "731393"]
    table = estimate_groups({"serial": serials})
    highest = dict(zip(table["group"], table["highest"], strict=True))
    assert highest == {"71": 2877, "73": 1393, "79": 935, "7D": 2823, "7N": 2046}


@pytest.mark.parametrize("name", ["Ser. No. ", "S.N. ", "Ser.Nr. ", "Fabr.-Nr. ", "Werk-Nr."])
def test_an_abbreviation_that_announces_the_serial_is_no_prefix(name):
    assert Serials(["412", "935", f"{name}1877"]).values.tolist() == [412, 935, 1877]


def test_a_lower_bound_is_no_serial():
    with pytest.raises(InputError, match="in doubt"):
        Serials(["412", "935", "1800+"])


def test_many_serials_with_a_month_before_the_counter():
    cells = [f"INV-2024-{at % 12 + 1:02}-{7 * at:05}" for at in range(200)]
    found = read("|".join(cells))
    assert found.labels == [cell[:11] for cell in cells]
    assert found.serials.tolist() == list(range(0, 1400, 7))
