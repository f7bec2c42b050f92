"""Any choice of any question leads to an answer or to another question, never in a circle."""

import json
import random

import pytest

import headcount as hc
from headcount._tables.labels import find_spellings, read_labels
from headcount._tables.roles import Role, fits, resolve
from headcount._tables.sources import open_source

TABLES = 8
CHOICES_TAKEN = 3
MOST_QUESTIONS = 12
MODELS = ["Seamaster"] * 5 + ["Diver"] * 3


def columns_for(command, rng, rows):
    def picked(cells):
        return rng.choices(cells, k=rows)

    serials = sorted(rng.sample(range(100, 9000), rows))
    return {
        "serials": {"serial": serials},
        "rate": {"serial": serials, "date": [f"2024-{at // 2 + 1:02}-15" for at in range(rows)]},
        "recapture": {"id": picked(["1-2", "12", "7", "34", "9", "5"]), "night": picked([1, 2, 3])},
        "removal": {"catch": sorted(picked(range(5, 200)), reverse=True)},
        "repeats": {"species": picked(["wren", "Wren", "robin", "jay", "owl", "tit", "rook"])},
        "proportion": {"successes": picked(range(20)), "trials": picked(range(20, 400))},
    }[command]


def doubtful_table(command, rng):
    """Return the text of a sound table with a few things in doubt, and options for it."""
    columns, flags = columns_for(command, rng, rows := rng.randint(8, 14)), []
    first = next(iter(columns))
    if rng.random() < 0.3:
        columns[f"{first} 2"] = columns_for(command, rng, rows)[first]
    if rng.random() < 0.3:
        columns = {f"x{name[::-1]}": cells for name, cells in columns.items()}
    if rng.random() < 0.3 and command in ("serials", "repeats", "proportion"):
        columns["model"] = [*rng.choices(MODELS, k=rows - 2), "Seamster", "DIVER"]
        flags = ["--by", "model"]
    table = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    if rng.random() < 0.3:
        sums = [sum(cells) + 1 if type(cells[0]) is int else "" for cells in columns.values()]
        table = [["", *row] for row in table] + [["Total", *sums]]
    if rng.random() < 0.2:
        table[3] = [*table[3], "one cell too many"]
    if rng.random() < 0.2 and command not in ("recapture", "repeats"):
        table[2][-1 - bool(flags)] = "lost"
    return "".join(",".join(map(str, row)) + "\n" for row in table), flags


@pytest.mark.parametrize(
    "command", ["serials", "rate", "recapture", "removal", "repeats", "proportion"]
)
def test_any_choice_leads_on(run, command, tmp_path):
    asked = 0
    for seed in range(TABLES):
        rng = random.Random(seed)
        text, given = doubtful_table(command, rng)
        (path := tmp_path / f"{seed}.csv").write_text(text)
        for _ in range(CHOICES_TAKEN):
            flags, seen = list(given), []
            while (done := run(command, path, "--json", *flags)).exit_code:
                refusal = json.loads(done.stdout)
                if not seen and not refusal["choices"]:
                    break
                assert refusal["choices"], f"{refusal} after {flags} on\n{text}"
                assert refusal not in seen, (text, flags)
                assert len(seen) < MOST_QUESTIONS
                seen.append(refusal)
                flags += rng.choice(refusal["choices"])["flags"]
            if not seen:
                break
            asked += 1
    assert asked >= CHOICES_TAKEN


def test_only_a_name_or_the_lack_of_another_proves_a_role():
    def numbers(cells):
        return all(map(str.isdigit, cells))

    hits, tries = Role("hits", "hits", "hits", numbers), Role("tries", "tries", "tries", numbers)
    source = open_source({"page": ["home"], "n": [9], "Hits": [3]})
    assert resolve(source, {tries: None, hits: None}).found == {hits: ["Hits"], tries: ["n"]}
    source = open_source({"page": ["home"], "n": [9], "k": [3]})
    assert not fits(source, [hits, tries])
    with pytest.raises(hc.Question) as asked:
        resolve(source, {hits: None, tries: None})
    assert [each.options for each in asked.value.choices] == [{"hits": "n"}, {"hits": "k"}]


def test_no_choice_ignores_a_block_of_columns_in_silence():
    table = b"Model,Serial,,Model,Serial\nA,30,,B,412\nA,77,,B,935\nA,95,,,\n"
    with pytest.raises(hc.Question) as asked:
        hc.Serials.from_file(table)
    whole, *parts = asked.value.choices
    assert hc.Serials.from_file(table, **whole.options).values.tolist() == [30, 77, 95, 412, 935]
    assert [each.label for each in parts] == ["Only Serial", "Only Serial (5)"]


@pytest.mark.parametrize(
    "counts",
    [
        {"AA": 1, "Aa": 1, "aa": 1},
        {"1-2": 1, "12": 1},
        {"1-2": 1, "1/2": 1},
        {"Seamaster 30": 39, "Seamster 30": 2},
        {"Speedmaster": 9, "Spedmastr": 1},
        {"Omega": 4, "Omgea": 1},
    ],
    ids=str,
)
def test_similar_labels_are_a_question_with_both_answers(counts):
    cells = [label for label, rows in counts.items() for _ in range(rows)]

    def groups(**reading):
        return len(read_labels(cells, "model", open_source({"model": cells}, **reading)).values)

    with pytest.raises(hc.Question) as asked:
        groups()
    likeliest_first = [1, 2] if max(counts.values()) > 1 else [len(counts), 1]
    assert [groups(**each.options) for each in asked.value.choices[:2]] == likeliest_first


@pytest.mark.parametrize(
    "labels",
    [
        "North|South",
        "Model A|Model B",
        "shop 1|shop 2",
        "Mk II|Mk III",
        "male|female",
        "1.5|15",
        "B|B-",
        "C|C#",
    ],
)
def test_labels_that_plainly_differ_are_no_question(labels):
    assert find_spellings(dict(zip(labels.split("|"), [20, 1], strict=True))) == ({}, {})
