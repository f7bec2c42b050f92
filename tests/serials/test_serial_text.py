"""What a value means, read in Python."""

import re
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from headcount import InputError, Serials, estimate
from reading import read_series

LONG = 123456789012345678


@pytest.mark.parametrize(
    ("text", "label", "serial"),
    [
        *[
            (text, "", 1204)
            for text in [
                *["1204", " 1204\t", "001204", "#1204", "# 1204", "+1204", '="001204"'],
                *["1,204", "1 204", "1\u00a0204", "1'204", "1204.0", "1204,00", "1,204.00"],
                *["1.204,00", "**1204**", "1204.000", "1.204000000000000000e+03"],
            ]
        ],
        *[(text, "INV", 1204) for text in ["INV-001204", "inv 1204", "Inv#1,204", "INV1204.0"]],
        ("1,000", "", 1000),
        ("\x1b[1;31mA120\x1b[0m", "A", 120),
        ("\uff21\uff22\uff0d\uff11\uff12\uff10", "AB", 120),
        ("\u0661\u0662\u0660", "", 120),
        ("1.204.567", "", 1204567),
        ("1e+05", "", 100000),
        ("1204b", "#B", 1204),
        ("B 12345678 A", "B#A", 12345678),
        ("INV-2023-0045", "INV-2023", 45),
        ("2023A000642", "2023A", 642),
        ("серия 17", "СЕРИЯ", 17),
        *[(text, "", 15) for text in ["No. 15", "no15", "Nr 15", "S/N: 15", "Serial No. 15"]],
        ("No. a 967", "A", 967),
        ("NOVA 15", "NOVA", 15),
        ("B12345678*", "B#*", 12345678),
        (str(LONG), "", LONG),
        ("89014103211118510720", "", 89014103211118510720),
    ],
)
def test_spellings(text, label, serial):
    sample = Serials([text])
    assert (sample.label, sample.highest) == (label, serial)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        *[(value, "not a whole number") for value in [2.5, "2.5", ".5", "12,5", "2345.12345"]],
        *[(value, "negative") for value in [-5, "-5", "\u22125", -5.0]],
        *[(value, "ambiguous") for value in ["1.204", "12.000", "A1 204"]],
        *[(value, "exponent") for value in ["1.23457E+17", "1.2E+03", "1E+17"]],
        *[(value, "too large to be exact") for value in [2.0**53, np.float32(2**24), f"{LONG}.0"]],
        *[(value, "no digit") for value in ["unknown", "-"]],
        *[(value, "in doubt") for value in ["A1400?", "1204_", "?1204", "12..."]],
        *[
            (value, "remark")
            for value in [
                "A1333 (approx)",
                "1333 or so",
                "1333, last digit unclear",
                "~1300",
                "about 9",
                "ca. 1300",
            ]
        ],
        *[(value, "letter O") for value in ["12O", "A1O34"]],
        ("1e30", "exponent"),
        (float("inf"), "not a whole number"),
        (True, "bool"),
        ([1, 2], "list"),
        ("1204\u00b2", "raised digit"),
        ("2023-05-01", "date"),
        ("0x1F", "hexadecimal"),
        ("#DIV/0!", "spreadsheet"),
        ("9" * 40, "too large"),
        pytest.param(10**5000, "too large", id="huge"),
        ("A" * 300 + "1", "longer than"),
    ],
)
def test_refusals_give_the_place_and_the_cause(value, cause):
    with pytest.raises(InputError, match=rf"\(item 2\).*{cause}"):
        Serials([30, value])
    skipping = Serials([30, value], skip_unreadable=True)
    assert (skipping.seen, skipping.skipped) == (1, 1)


@given(st.integers(0, 10**30), st.text("ABXYZ", max_size=4), st.sampled_from(["", "-", " #"]))
def test_a_written_serial_reads_back(serial, prefix, mark):
    start = prefix + mark if prefix else ""
    sample = Serials([f"{start}{serial:012}", f"{start.lower()}{serial:,} ", f"{start}{serial}"])
    assert (sample.label, sample.values.tolist(), sample.repeats) == (prefix, [serial], 2)


def test_blanks_are_counted():
    sample = Serials([30, None, "", " ", float("nan"), "NA", pd.NA, Decimal(60)])
    assert (sample.values.tolist(), sample.blanks) == ([30, 60], 6)


@pytest.mark.parametrize(
    "values",
    [
        pd.Series([LONG, None, 7], dtype="Int64"),
        pd.Series([str(LONG), None, "7"]),
        pl.Series([LONG, None, 7]),
        pa.chunked_array([[LONG, None, 7]]),
        np.ma.masked_equal([LONG, 0, 7], 0),
        (LONG, float("nan"), 7.0),
    ],
    ids=type,
)
def test_a_blank_does_not_round_its_neighbours(values):
    sample = Serials(values)
    assert (sample.values.tolist(), sample.blanks) == ([7, LONG], 1)


@pytest.mark.parametrize(
    "values",
    [
        range(30, 91, 30),
        {30, 60, 90},
        iter([90, 60, 30]),
        np.array([30.0, 60.0, 90.0]),
        np.array([30, 60, 90], dtype=np.uint8),
        np.array(["30", "60", "90"]),
        pd.Series([30, 60, 90], index=[5, 6, 7], dtype="category"),
    ],
    ids=type,
)
def test_containers(values):
    assert estimate(values).median() == 113


@pytest.mark.parametrize("values", [[], [None], 60, "30 60", {30: 1}, np.ones((2, 2)), None])
def test_what_is_not_a_list_of_serials(values):
    with pytest.raises(InputError, match="serials"):
        Serials(values)


def test_series_are_never_merged():
    with pytest.raises(InputError, match=re.escape("3 series: no prefix (2), A (2) and B (1)")):
        Serials(["A30", "a60", "B90", "7", "9"])
    assert Serials(["A30", "B90"], pattern=r"(?P<serial>\d+)").seen == 2


@pytest.mark.parametrize(
    ("base", "values", "serials"),
    [
        (16, ["ff", "0x1F", "1e10", "00:1A:2B"], [0x1F, 0xFF, 0x1E10, 0x1A2B]),
        (16, ["SN-00FF", "sn 10"], [0x10, 0xFF]),
        (36, ["zz", "NA", "10"], [36, 23 * 36 + 10, 36**2 - 1]),
    ],
)
def test_other_bases(base, values, serials):
    assert Serials(values, base=base).values.tolist() == sorted(serials)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pattern": r"\d+"}, "no group named serial"),
        ({"pattern": "(?P<serial>"}, "not a regular expression"),
        ({"pattern": r"X(?P<serial>\d+)"}, "does not match"),
        ({"pattern": "(?P<serial>.+)"}, "not a number in base 10"),
        ({"base": 8}, "Use 10, 16 or 36"),
    ],
)
def test_bad_formats(options, cause):
    with pytest.raises(InputError, match=cause):
        Serials(["A30"], **options)


@pytest.mark.parametrize(
    ("words", "serials"),
    [
        (["30,60,90"], [30, 60, 90]),
        (["30,", "60,", "1,204"], [30, 60, 1204]),
        (["100 200 300"], [100, 200, 300]),
        (["1,204,567", "5"], [5, 1204567]),
    ],
)
def test_typed_words(words, serials):
    assert read_series(words)[""].values.tolist() == serials


def test_typed_codes_stay_whole():
    assert read_series(["K7 42 00 17", "K7 42 00 26"])["K7 42 00"].values.tolist() == [17, 26]


def test_a_lone_word_with_several_commas_is_ambiguous():
    with pytest.raises(InputError, match="one number or several"):
        read_series(["100,200,300"])


@pytest.mark.parametrize(
    "call",
    [
        "Serials([30, 30, 60], replace=True)",
        "Serials([30, 60], first='unknown', step=10, detect=False)",
        "Serials([30], first=0)",
        "Serials.from_summary(3, 90, replace=True)",
    ],
)
def test_repr_is_the_call(call):
    assert repr(eval(call)) == call


def test_reading_a_list_imports_no_engine():
    code = "import sys, headcount; headcount.Serials(['#30', '1,204']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "headcount" in modules.split()
    assert not {"duckdb", "narwhals", "pandas"} & set(modules.split())
