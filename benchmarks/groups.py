"""Many groups and many rows, against a Polars and SciPy script and against DuckDB's bare query.

``python benchmarks/groups.py --rows 200000000`` measures ten times the rows under the same cap.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from scipy.special import zeta

from harness import duration, seconds, show, show_speedup
from headcount._groups.api import estimate_groups

LEVELS = 0.05, 0.5, 0.95
FILE_GROUPS = 100_000

BARE_QUERY = r"""
import duckdb
job = lambda: duckdb.sql(f'''
    SELECT shop, min(serial), max(serial), count(DISTINCT serial)
    FROM (SELECT shop, regexp_extract(serial, '[0-9]+')::BIGINT AS serial FROM read_csv('{path}'))
    GROUP BY shop''').fetchnumpy()
duckdb.sql("SET enable_progress_bar = false")
duckdb.sql(f"SET temp_directory = '{path}.spill'")
"""
OUR_CALL = """
from headcount._groups.api import estimate_groups
job = lambda: estimate_groups(path, serial="serial", by="shop")
"""
# The high-water mark in /proc is this program's own, whereas getrusage inherits its parent's.
MEASURE = """
import json, pathlib, sys, time
path = sys.argv[1]
{}
start = time.perf_counter()
job()
status = pathlib.Path("/proc/self/status")
peak = int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else None
print(json.dumps([time.perf_counter() - start, peak]))
"""


def groups_of_four(count, rng):
    sizes = np.exp(rng.normal(np.log(5000), 1, count)).astype(np.int64) + 20
    group = rng.permutation(np.repeat(np.arange(count), 4))
    return pl.DataFrame({"group": group, "serial": rng.integers(1, sizes[group], endpoint=True)})


def expert_script(frame):
    """Group in Polars, then find each quantile from a Pareto guess with the Hurwitz zeta function.

    This is the model with replacement, which is all that zeta offers.
    """
    table = frame.group_by("group").agg(
        seen=pl.col("serial").n_unique(), highest=pl.col("serial").max()
    )
    power, highest = table["seen"].to_numpy() + 1.0, table["highest"].to_numpy().astype(float)
    total = zeta(power, highest)
    columns = {"mean": zeta(power - 1, highest) / total}
    for level in LEVELS:
        allowed = (1 - level) * total
        count = np.ceil((highest - 0.5) * (1 - level) ** (-1 / (power - 1)) - 0.5)
        while (short := zeta(power, count + 1) > allowed).any():
            count += short
        while (long := (zeta(power, count) <= allowed) & (count > highest)).any():
            count -= long
        columns[str(level)] = count
    return table.with_columns(**columns).sort("group")


def many_groups(count):
    rng = np.random.default_rng(1)
    frame, tenth = groups_of_four(count, rng), groups_of_four(count // 10, rng)
    ours, theirs, pooled = seconds(
        lambda: estimate_groups(frame, serial="serial", by="group").to_polars(),
        lambda: expert_script(frame),
        lambda: estimate_groups(tenth, serial="serial", by="group", pool=True),
        rounds=3,
    )
    show_speedup(f"{count:,} groups of four, against Polars and zeta", ours, theirs, 2)
    figure = f"{pooled / ours:.1f}x ({duration(pooled)})"
    show(f"Pooling {count // 10:,} groups, over that time", figure, "10x", pooled <= 10 * ours)


def messy_groups(count=10_000):
    """Give every group of six a stray or a late start, and ask for the whole answer."""

    def job(count):
        rng = np.random.default_rng(3)
        serials = rng.integers(1, rng.integers(500, 5000, (count, 1)), (count, 6))
        serials[::2, 0] *= 100
        serials[1::2] += rng.integers(10**5, 10**7, (count // 2, 1))
        frame = pl.DataFrame({"group": np.repeat(np.arange(count), 6), "serial": serials.ravel()})
        return lambda: estimate_groups(frame, serial="serial", by="group").summary()

    few, many = seconds(job(count // 10), job(count), rounds=2)
    show(f"{count:,} messy groups, with both totals", duration(many), "5 s", many <= 5)
    show("Over a tenth as many", f"{many / few:.1f}x", "12x", many <= 12 * few)


def where_zeta_underflows():
    """Compare a textbook row with plain summation, at 200 serials near four billion."""
    serials = np.random.default_rng(2).choice(4 * 10**9, 200, replace=False) + 1
    frame = pl.DataFrame({"group": 1, "serial": serials})
    [row] = estimate_groups(frame, serial="serial", by="group", replace=True, detect=False)
    sums = np.zeros(2)
    for start in range(row["highest"], int(1.2 * row["highest"]), 10**7):
        middles = start + np.arange(0, 10**7, 100) + 49.5
        weights = (middles / row["highest"]) ** -201
        sums += weights.sum(), weights @ middles
    error = abs(row["mean"] / (sums[1] / sums[0]) - 1)
    name = f"Mean's relative error where zeta gives {zeta(201, row['highest']):g}"
    show(name, f"{error:.0e}", "1e-9", error < 1e-9)


def write_rows(path, rows):
    """Write serials like AB-0012345, from shops whose sizes run from 50,000 to a million."""
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"""
            COPY (
                SELECT shop, 'AB-' || lpad((1 + draw % (50000 + hash(shop) % 950000))::TEXT, 7, '0')
                    AS serial
                FROM (
                    SELECT hash(row) % {FILE_GROUPS} AS shop, hash(row + {rows}) AS draw
                    FROM range({rows}) AS rows(row)
                )
            ) TO '{path}'""")


def measured(program, path):
    """Return the seconds and the peak bytes of `program`, run in a process of its own."""
    command = [sys.executable, "-c", MEASURE.format(program), str(path)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def many_rows(rows):
    rounds = 3 if rows <= 20_000_000 else 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "serials.csv"
        write_rows(path, rows)
        runs = [(measured(OUR_CALL, path), measured(BARE_QUERY, path)) for _ in range(rounds)]
    ours, bare = (min(time for time, _ in side) for side in zip(*runs, strict=True))
    peak = max(peak or 0 for (_, peak), _ in runs)
    name = f"{rows:,} rows in {FILE_GROUPS:,} groups, over the bare query"
    figure = f"{ours / bare:.2f}x ({duration(ours)} against {duration(bare)})"
    show(name, figure, "2x", ours <= 2 * bare)
    if peak:
        show("Peak memory for those rows", f"{peak / 1e9:.2f} GB", "2 GB", peak < 2e9)


def main(groups=1_000_000, rows=20_000_000):
    if groups:
        many_groups(groups)
        messy_groups()
        where_zeta_underflows()
    if rows:
        many_rows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=1_000_000, help="0 skips this part")
    parser.add_argument("--rows", type=int, default=20_000_000, help="0 skips this part")
    main(**vars(parser.parse_args()))
