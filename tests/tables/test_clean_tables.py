"""Clean tables with everyday words, blanks and chance sums lose no row, and hardly ever ask."""

import csv
import io
import random
from collections import Counter

import pytest

import headcount as hc

RUNS = 400
NOTES = [
    *["", "", "", "boxed", "mint", "some wear", "all original", "Average", "total loss", "all"],
    *["sum paid in cash", "overall good", "count unknown", "Note: sold", "seen at the fair"],
    *["mean looking", "* see photo", "works fine", "All Star Sports", "Summe offen", "Total"],
]
MODELS = ["M3", "M3 DS", "Pro", "Pro Max", "North", "North East", "South", "All Star", ""]
MESSAGES = ["E101", "E204", "E305", "timeout", "Connection reset by peer", "disk full on node 7"]
MESSAGES += ["all retries failed", "checksum mismatch", "count overflow", "some keys were lost"]
ARMS = ["control", "home", "blog", "all visitors", "summer sale", "total care", "new design", "A"]


def saved(rng, columns):
    text = io.StringIO()
    rows = zip(*columns.values(), strict=True)
    csv.writer(text, delimiter=rng.choice(",,;\t")).writerows([list(columns), *rows])
    file = io.BytesIO(text.getvalue().encode())
    file.name = "table.csv"
    return file


def with_chance_sum(rng, numbers):
    """Make the last number the sum or the count of the others, in one table of three."""
    last = rng.choice([sum(numbers[:-1]), len(numbers) - 1, *numbers[-1:] * 4])
    return [*numbers[:-1], last]


def register(rng):
    rows, prefix = rng.randint(3, 12), rng.choice(["", "", "KA", "INV-"])
    serials = rng.sample(range(1, 10 ** rng.randint(2, 6)), rows)
    others = {
        "model": rng.choices(MODELS, k=rows),
        "qty": with_chance_sum(rng, rng.choices(range(1, 5), k=rows)),
        "price": with_chance_sum(rng, rng.choices(range(50, 900, 5), k=rows)),
        "cost": rng.choices(["", "", 120, 385], k=rows),
        "notes": rng.choices(NOTES, k=rows),
    }
    columns = {name: cells for name, cells in others.items() if rng.random() < 0.6}
    items = [*columns.items()]
    items.insert(rng.randint(0, 1), ("serial", [f"{prefix}{each}" for each in serials]))
    return hc.Serials.from_file(saved(rng, dict(items))).values.tolist(), sorted(serials)


def log(rng):
    errors = rng.choices(MESSAGES, range(len(MESSAGES), 0, -1), k=rng.randint(5, 40))
    columns = {"error": errors, "notes": rng.choices(NOTES, k=len(errors))}
    file = saved(rng, columns if rng.random() < 0.5 else {"error": errors})
    found = hc.Repeats.from_file(file, column="error")
    return dict(found.frequencies), Counter(Counter(errors).values())


def trials(rng):
    arms = rng.sample(ARMS, rng.randint(2, 6))
    tries = rng.choices(range(20, 10 ** rng.randint(2, 4)), k=len(arms))
    tries[-1] = rng.choice([sum(tries[:-1]), tries[-1]])
    hits = [rng.randint(0, each // 3) for each in tries]
    notes = rng.choices(NOTES, k=len(arms))
    file = saved(rng, {"arm": arms, "successes": hits, "trials": tries, "notes": notes})
    found = hc.proportion_groups(file)
    return [*zip(found["successes"], found["trials"], strict=True)], [
        *zip(hits, tries, strict=True)
    ]


@pytest.mark.parametrize("table", [register, log, trials])
def test_a_clean_table_gives_the_answer_of_its_plain_lists(table):
    asked = 0
    for seed in range(RUNS):
        try:
            found, expected = table(random.Random(seed))
        except hc.Question:
            asked += 1
        else:
            assert found == expected, seed
    assert asked <= RUNS / 100
