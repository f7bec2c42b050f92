"""Every engine reads a column as Python reads a list."""

import datetime
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from headcount import InputError
from headcount._serials.reader.frames import refuse_unreadable, serial_frame
from headcount._serials.reader.grammar import BLANK, UNREADABLE, SerialFormat
from headcount._serials.reader.values import read_serial
from headcount._tables.cells import UnreadableError, whole_numbers
from headcount._tables.sources import open_source
from headcount._tables.sources.engine import to_lists
from reading import read_series

ENGINES = {
    "pyarrow": lambda table: table,
    "polars": pl.from_arrow,
    "lazy polars": lambda table: pl.from_arrow(table).lazy(),
    "pandas": lambda table: table.to_pandas(),
    "nullable pandas": lambda table: table.to_pandas(integer_object_nulls=True).convert_dtypes(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
}
FORMATS = [
    SerialFormat(),
    SerialFormat(base=16),
    SerialFormat(base=36),
    SerialFormat(r"(?i)(?P<group>[a-z(]+)(-)?(?P<serial>\d+)"),
    SerialFormat(r"^(?P<serial>[\d,]+)|x"),
]
PIECES = [
    *["", " ", "\u00a0", "-", "#", ",", ".", "/", "?", "\n"],
    *["AB", "ab", "é", "E+", "0x", "NA", "No", "0", "7", "03", "204", "000", "1204"],
]


@pytest.fixture(params=ENGINES)
def table(request):
    return lambda **columns: ENGINES[request.param](pa.table(columns))


def jumble(size):
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(size)]


def read_or_mark(value, form):
    try:
        label, serial = read_serial(value, form)
    except UnreadableError:
        return "", UNREADABLE
    beyond_a_table = form.base == 36 and serial >= 36**12  # The documented limit.
    return ("", UNREADABLE) if beyond_a_table else (label, serial)


@pytest.mark.parametrize("form", FORMATS, ids=str)
def test_engines_agree_with_python(table, form):
    values = [*["AB-0012345"] * 5, None, "1.204e+03", "1.2E+17", "A" * 300, *jumble(1500)]
    values += [
        "No. 15",
        "no-15",
        "NA-15",
        "Sn-15",
        "S/N a 15",
        "12O",
        "circa 9",
        "12xx",
        "15 (worn)",
    ]
    expected = [(value, *read_or_mark(value, form)) for value in values]
    found = to_lists(serial_frame(open_source(table(id=values)), "id", form, {"value": "id"}))
    assert sum(serial >= 0 for *_, serial in expected) > 100
    assert list(zip(found["value"], found["series"], found["serial"], strict=True)) == expected


@pytest.mark.parametrize(
    ("values", "serials"),
    [
        ([7, -1, 8 * 10**18 + 1], [7, UNREADABLE, 8 * 10**18 + 1]),
        ([7, None], [7, BLANK]),
        ([7.0, 7.5, None, 2.0**53, np.inf], [7, UNREADABLE, BLANK, UNREADABLE, UNREADABLE]),
        (["8999999999999999999", "9" * 19], [9 * 10**18 - 1, UNREADABLE]),
        (pa.array(["7", None]).dictionary_encode(), [7, BLANK]),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:pandas.core.dtypes.cast")
def test_column_types(table, values, serials):
    frame = serial_frame(open_source(table(id=values)), "id", SerialFormat())
    assert to_lists(frame)["serial"] == serials


def test_a_pattern_applies_to_numbers(table):
    series = read_series(table(id=[20230045, 20240007]), pattern=r"(?P<group>20..)(?P<serial>.+)")
    assert {label: each.highest for label, each in series.items()} == {"2023": 45, "2024": 7}


def test_series_and_counts(table):
    series = read_series(table(id=["B-1", "A-5", None, "?", "a 9"]), skip_unreadable=True)
    assert {label: each.values.tolist() for label, each in series.items()} == {
        "A": [5, 9],
        "B": [1],
    }
    assert (series["A"].blanks, series["A"].skipped) == (1, 1)


def test_an_unreadable_value_gives_its_row(table):
    source = open_source(table(id=["30", None, "2.5"]))
    with pytest.raises(InputError, match=r"'2.5' \(row 3 of the table\) is not a whole number"):
        refuse_unreadable(source, "id", SerialFormat())


def test_kept_columns_may_have_any_name(table):
    source = open_source(table(text=["x"], serial=["y"], cell=["A1"]))
    found = to_lists(serial_frame(source, "cell", SerialFormat(), {"a": "text", "b": "serial"}))
    assert found == {"series": ["A"], "serial": [1], "a": ["x"], "b": ["y"]}


def test_fetch_keeps_long_integers_beside_blanks():
    rows = open_source(pl.DataFrame({"a": [10**18 + 1, None, None], "b": [1, None, 2]})).fetch(
        "a", "b"
    )
    assert (rows["a"], rows.numbers, rows.blank) == ([10**18 + 1, None], [1, 3], 1)


def test_a_column_of_mixed_objects():
    data = pd.DataFrame({0: [30, "#60", 90.0, None, pd.NA]})
    sample = read_series(data)[""]
    assert (sample.values.tolist(), sample.blanks) == ([30, 60, 90], 2)


@pytest.mark.parametrize("values", [[True], [datetime.date(2023, 5, 1)]])
def test_other_types_are_refused(values):
    with pytest.raises(InputError, match="not serials"):
        read_series(pa.table({"id": values}))


def test_lookaround_is_for_python_only():
    data, pattern = pl.DataFrame({"id": ["7-30"]}), r"(?<=-)(?P<serial>\d+)"
    assert read_series(data, pattern=pattern)[""].highest == 30
    with pytest.raises(InputError, match="lookaround"):
        serial_frame(open_source(data), "id", SerialFormat(pattern))


def test_whole_numbers():
    rows = open_source({"n": ["1,204", 0, 7.0]}).fetch("n")
    assert whole_numbers(rows, "n").tolist() == [1204, 0, 7]


@pytest.mark.parametrize("cell", ["2.5", "-1", "12%", "about 7", None])
def test_what_is_not_a_whole_number(cell):
    rows = open_source({"n": [1, cell], "m": [1, 1]}).fetch("n", "m")
    with pytest.raises(InputError, match=r"Column 'n' has .* in row 2"):
        whole_numbers(rows, "n")


@pytest.mark.parametrize(
    ("data", "cause"), [(7, "not a table"), ({"a": [1], "b": []}, "differ in length")]
)
def test_what_is_not_a_table(data, cause):
    with pytest.raises(InputError, match=cause):
        open_source(data)
