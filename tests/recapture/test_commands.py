"""``headcount recapture``, ``removal``, ``probes`` and ``plan``."""

import json

import pytest

import headcount as hc


@pytest.mark.parametrize(
    ("words", "evidence"),
    [
        ("recapture 23 19 4", hc.Recaptures.from_counts(23, 19, 4)),
        ("recapture 1,000 2e3 40", hc.Recaptures.from_counts(1000, 2000, 40)),
        (
            "recapture 23 19 4 --equal-catchability",
            hc.Recaptures.from_counts(23, 19, 4, equal_catchability=True),
        ),
        ("removal 180 115 94", hc.Removals([180, 115, 94])),
        (
            "removal 180 60 94 --effort 2,1,2 --equal-catchability",
            hc.Removals([180, 60, 94], [2, 1, 2], equal_catchability=True),
        ),
        ("probes 12 1e6 2^64", hc.Probes(12, 10**6, 2**64)),
        ("probes 10 10 2^128", hc.Probes(10, 10, 2**128)),
        ("probes 30 80 200 --distinct", hc.Probes(30, 80, 200, replace=False)),
    ],
)
def test_the_commands_agree_with_python(run, words, evidence):
    answer, n = json.loads(run(*words.split(), "--json").stdout), hc.estimate(evidence)
    assert (answer["median"], answer["low"], answer["high"]) == (n.median(), *n.interval())


def test_the_classical_figure_of_probes_is_rounded_as_the_estimate_is(run):
    # 12 * 2^32 / 1e6 is 51,540, with a standard error of 15,000.
    assert "the space is 52,000." in run("probes", 12, "1e6", "2^32").stdout


@pytest.mark.parametrize(
    ("words", "low", "high"), [("recapture 23 19 0", 211, None), ("probes 0 100 1e4", 0, 227)]
)
def test_finding_nothing_gives_a_bound(run, tmp_path, words, low, high):
    page = tmp_path / "bound.html"
    result = run(*words.split(), "--json", "--report", page)
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["median"], answer["low"], answer["high"]) == (
        0,
        None,
        low,
        high,
    )
    assert "90% confidence" in page.read_text()


def test_finding_nothing_still_updates_a_stated_range(run):
    answer = json.loads(run("recapture", 23, 19, 0, "--prior", "between:50:500", "--json").stdout)
    assert answer["median"] > hc.LogNormal.between(50, 500).median()


@pytest.mark.parametrize(
    ("words", "plan"),
    [
        ("--width 20%", lambda: hc.plan(0.2)),
        ("--width 0.2 30 60 90", lambda: hc.plan(0.2, [30, 60, 90])),
        (
            "--width 0.6 --using recaptures 23 19 4 --equal-catchability",
            lambda: hc.plan(0.6, hc.Recaptures.from_counts(23, 19, 4, equal_catchability=True)),
        ),
        ("--width 0.5 --about 1e6 --space 2^32", lambda: hc.plan(0.5, about=10**6, space=2**32)),
    ],
)
def test_plan(run, tmp_path, words, plan):
    picture = tmp_path / "plan.svg"
    answer = json.loads(run("plan", *words.split(), "--json", "--plot", picture).stdout)
    assert answer["size"] == plan().size
    assert answer["size"] in [row["size"] for row in answer["rows"]]
    assert "<svg" in picture.read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("recapture 23 19", "not three counts"),
        ("recapture 4 19 23", "in this order"),
        ("recapture missing.csv", "no file"),
        ("recapture 23 19 4 --by lake", "one table"),
        ("removal 180", "only one pass"),
        ("removal 180 90 --effort 1", "one for each"),
        ("plan --width 50% --using recaptures", "--equal-catchability"),
        ("probes 5 3 100", "in this order"),
        ("probes 12 2^32 1e6", "in this order"),
        ("plan --width 5", "a percentage with its sign"),
        ("plan --width wide", "width is 'wide'"),
    ],
)
def test_bad_input_exits_with_one_message(run, words, message):
    result = run(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
