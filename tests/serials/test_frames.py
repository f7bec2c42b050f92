"""Every engine reads a column as Python reads a list."""

import datetime
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from headcount import InputError, estimate_groups
from headcount._groups.reader import read_groups
from headcount._serials.reader import frames
from headcount._serials.reader import values as values_module
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.notation import Notation
from headcount._serials.reader.values import read_serials
from headcount._tables.cells import whole_numbers
from headcount._tables.sources import open_source
from reading import read_samples, read_series

ENGINES = {
    "pyarrow": lambda table: table,
    "polars": pl.from_arrow,
    "lazy polars": lambda table: pl.from_arrow(table).lazy(),
    "pandas": lambda table: table.to_pandas(),
    "nullable pandas": lambda table: table.to_pandas(integer_object_nulls=True).convert_dtypes(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
}
PIECES = [
    *["", " ", "\u00a0", "-", "#", ",", ".", "?", "\n", "xx", " (boxed)", "\0"],
    *["AB", "ab", "\u00d6L", "\u00df", "E+", "NA", "No", "0", "7", "03", "204", "\uff11\uff12"],
]
COLUMNS = {
    "jumble": {},
    "jumble in base 16": {"base": 16},
    "jumble by a pattern": {"pattern": r"(?P<group>[^\W\d]+)(?<!E)-?(?P<serial>\d+)"},
    "years in the prefix": {},
    "check digits": {},
    "date codes": {},
    "suffixes": {},
    "years after the counter": {},
    "naming words": {},
    "check digits by a pattern": {"pattern": r"(?P<group>[A-Za-z]+)(?P<serial>\d+)"},
    "suffixes by a pattern": {"pattern": r"^.(?P<group>[A-F])(?P<serial>\d{2,})"},
}


@pytest.fixture(params=ENGINES)
def table(request):
    return lambda **columns: ENGINES[request.param](pa.table(columns))


def column(kind):
    rng = random.Random(0)
    numbers = [rng.randrange(1, 800) for _ in range(200)]
    if kind == "years in the prefix":
        return [f"{rng.choice(['Inv', 'INV', 'Num'])}-{2020 + n % 3}-{n}" for n in numbers]
    if kind.startswith("suffixes"):
        ends = ["A", "A", "BC", "X", "O", "b", "A\n", "-A"]
        return [f"B{rng.choice('AAAFGO')}{n}{rng.choice(ends)}" for n in numbers]
    if kind == "years after the counter":
        return [f"{n}{rng.choice(['/', '/', ' / '])}{2020 + n % 3}" for n in numbers]
    if kind == "naming words":
        return [f"{rng.choice(['SN', 'SN', 'AB', 'No'])}{n}" for n in numbers]
    if kind.startswith("check digits"):
        starts = [rng.choice(["AU", "AU", "au", "G"]) + str(n) for n in numbers]
        return [f"{start}{rng.choice(['xxx', '123'])}-{rng.randrange(10)}" for start in starts]
    if kind == "date codes":
        return [f"19{rng.randint(1, 12):02}{n:05}" for n in numbers]
    ends = ["".join(rng.choices(PIECES, k=rng.randint(0, 2))) for _ in numbers]
    plain = [f"{rng.choice(['AB', 'AB', 'CD', 'NO', 'ab'])}-{n}" for n in numbers]
    odd = [end + str(n) if n % 2 else f"{n}00{end}" for end, n in zip(ends, numbers, strict=True)]
    return [*plain, *odd, None, "1.204e+03", "1.2E+17", "A" * 300]


def contents(values, masked):
    return sorted(map(int, values)), sorted(np.asarray(masked).tolist())


@pytest.mark.parametrize("kind", COLUMNS)
def test_engines_agree_with_python(table, kind, monkeypatch):
    for module in frames, values_module:
        monkeypatch.setattr(module, "SURVEYED", 150)
    values, form = column(kind), SerialFormat(**COLUMNS[kind])
    with monkeypatch.context() as patch:
        patch.setattr(Notation, "plain", None)
        read = read_serials(values, form, skip_unreadable=True)
    expected = {label: contents(*each[:2]) for label, each in read.samples().items()}
    assert read.blanks + read.skipped < len(values) / 2

    found = read_samples(table(id=values), skip_unreadable=True, **COLUMNS[kind])
    assert {label: contents(*each[:2]) for label, each in found.items()} == expected
    assert next(iter(found.values()))[3:6] == (read.blanks, read.skipped, list(read.notes))

    source = open_source(table(id=values), join_labels="group")
    groups = read_groups(source, "id", None, form, trend=None, step=1, skip_unreadable=True)
    serials = groups.serials(np.arange(len(groups.series)))
    assert {
        label: contents(serials[at], groups.masked.get(at, []))
        for at, label in enumerate(groups.series)
    } == expected
    assert (*groups.row_counts[1:], groups.notes) == (read.blanks, read.skipped, list(read.notes))


@pytest.mark.parametrize(
    ("values", "serials", "blanks", "skipped"),
    [
        ([7, -1, 9 * 10**18 + 1], [7, 9 * 10**18 + 1], 0, 1),
        ([7, None], [7], 1, 0),
        ([7.0, 8.0, 9.0, 7.5, None, 2.0**53, np.inf], [7, 8, 9], 1, 3),
        (pa.array([7, 8, 0.5, 2**24], pa.float32()), [7, 8], 0, 2),
        (["8" * 18, "9" * 30], [int("8" * 18), int("9" * 30)], 0, 0),
        (pa.array(["7", None]).dictionary_encode(), [7], 1, 0),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:pandas.core.dtypes.cast")
def test_column_types(table, values, serials, blanks, skipped):
    sample = read_series(table(id=values), skip_unreadable=True)[""]
    assert (sample.values.tolist(), sample.blanks, sample.skipped) == (serials, blanks, skipped)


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


@pytest.mark.parametrize("read", [read_series, estimate_groups])
@pytest.mark.parametrize(("values", "cause"), [(["30", "2.5"], "whole"), ([30, -2], "negative")])
def test_an_unreadable_value_gives_its_row(table, read, values, cause):
    with pytest.raises(InputError, match=rf"{values[1]}'? \(row 2 of the table\) is .*{cause}"):
        read(table(id=values))


def test_columns_may_have_the_names_of_working_ones(table):
    data = table(text=["x"], serial=["y"], cell=["A1 (boxed)"])
    [row] = estimate_groups(data, serial="cell", by=["text", "serial"])
    assert (row["text"], row["serial"], row["highest"]) == ("x", "y", 1)


def test_a_pattern_knows_letters_of_every_language(table):
    data = table(id=["\u00d6L-30", "\u00c4L-700", "O\u0308L-\uff16\uff10"])
    groups = estimate_groups(data, pattern=r"(?P<group>\w+)-(?P<serial>\d+)")
    assert [(row["group"], row["highest"]) for row in groups] == [("\u00c4L", 700), ("\u00d6L", 60)]


@pytest.mark.parametrize(
    ("written", "pattern", "label"),
    [
        ("B{}A", None, "B#A"),
        ("SN{}", None, ""),
        ("{}/2024", None, "#/2024"),
        ("Inv-2024-{}", None, "INV-2024"),
        ("AU{0}-{0[3]}", r"(?P<group>[A-Z]+)(?P<serial>\d+)", "AU"),
        ("arXiv:2305.{}", r"(?P<group>\d{4})\.(?P<serial>\d{4,5})", "2305"),
        ("Bug#{}", r"Bug#(?P<serial>\d+)", ""),
    ],
)
def test_a_regular_column_needs_no_python(written, pattern, label, monkeypatch):
    monkeypatch.setattr(frames, "MAX_UNREAD", 0)
    data = pl.DataFrame({"id": [written.format(str(n)) for n in range(1003, 2000, 7)]})
    [row] = estimate_groups(data, pattern=pattern, detect=False)
    assert (row["group"], row["seen"], row["highest"]) == (label, 143, 1997)


def test_a_pattern_that_drops_digits_is_watched_to_the_end():
    cells = [f"{year}-{n}" for year in (2023, 2024) for n in range(1, 2001)]
    sample = read_samples(pl.DataFrame({"id": cells}), pattern=r"-(?P<serial>\d+)")[""]
    assert "The pattern makes 2,000 serials of 4,000 different values." in sample.notes


def test_only_so_many_cells_are_left_to_python(monkeypatch):
    monkeypatch.setattr(frames, "MAX_UNREAD", 2)
    for read in read_series, estimate_groups:
        with pytest.raises(InputError, match="More than 2 serials"):
            read(pl.DataFrame({"id": ["1,204", "1,377", "2,500"]}))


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
