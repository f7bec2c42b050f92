"""Reading serials from lists, arrays and files, against pandas and against DuckDB alone."""

import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np

import headcount as hc
from harness import command, duration, seconds, show, show_speedup

MILLION = 1_000_000
FILES, ROWS_PER_FILE = 300, 50
# Only the reading: the script stops at the distinct count and the highest serial.
PANDAS = """
import sys, pandas as pd
serials = pd.read_csv(sys.argv[1], dtype=str)["serial"].str.extract(r"(\\d+)")[0].astype("int64")
print(serials.nunique(), serials.max())
"""


def write(path, serials):
    path.write_text("serial,town\n" + "".join(f"{serial},Leeds\n" for serial in serials))


def in_memory(serials, texts):
    [short] = seconds(lambda: [hc.Serials([30, 60, 90]) for _ in range(1000)])
    show("Serials from three integers", duration(short / 1000))
    array, words = seconds(lambda: hc.Serials(serials), lambda: hc.Serials(texts), rounds=2)
    show("Serials from an array of a million", duration(array))
    show("Serials from a million strings like AB-00012345", duration(words))

    register = [f"AU{serial:08}-{serial % 10} (boxed)" for serial in serials[:20_000].tolist()]
    [unusual] = seconds(lambda: hc.Serials(register), rounds=2)
    show("Serials from 20,000 strings like AU00012345-5 (boxed)", duration(unusual))


def one_file(path, texts):
    write(path, texts)
    ours, theirs = seconds(
        command(sys.executable, "-m", "headcount", "serials", path),
        command(sys.executable, "-c", PANDAS, path),
        rounds=3,
    )
    name = f"Whole command on {len(texts):,} rows of CSV, against pandas reading"
    if len(texts) == MILLION:
        show_speedup(name, ours, theirs, 2)
    else:
        show(name, f"{duration(ours)} against {duration(theirs)}")


def small_file(path, texts):
    write(path, texts)
    [time] = seconds(lambda: hc.Serials.from_file(path))
    show(f"Serials from {len(texts)} rows of CSV, in Python", duration(time), "5 ms", time <= 5e-3)


def many_files(folder, serials):
    for index, part in enumerate(serials[: FILES * ROWS_PER_FILE].reshape(FILES, -1)):
        write(folder / f"day{index}.csv", part)
    glob = str(folder / "day*.csv")
    ours, bare = seconds(
        lambda: hc.Serials.from_file(glob), lambda: duckdb.connect().read_csv(glob).fetchnumpy()
    )
    figure = f"{ours / bare:.2f}x ({duration(ours)} against {duration(bare)})"
    show(f"A glob of {FILES} small files, over DuckDB's bare read", figure, "2x", ours <= 2 * bare)


def main():
    serials = np.random.default_rng(0).choice(10 * MILLION, MILLION, replace=False) + 1
    texts = [f"AB-{serial:08}" for serial in serials.tolist()]
    in_memory(serials, texts)
    with tempfile.TemporaryDirectory() as folder:
        small_file(Path(folder, "seen.csv"), texts[:20])
        one_file(Path(folder, "seen.csv"), texts[:20])
        one_file(Path(folder, "seen.csv"), texts)
        many_files(Path(folder), serials)
