import json
import subprocess
import sys

import polars as pl
import pytest

import headcount as hc

PATTERN = r"\.(?P<serial>\d{4,5})"


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def words(result):
    return " ".join(result.stdout.split())


def test_the_answer_is_a_few_plain_lines(run):
    result = run("serials", 30, 60, 90)
    assert result.stdout.startswith(
        "About 113 numbers were issued, if they run 1, 2, 3 and so on: "
        "90% likely between 91 and 242."
    )
    assert all(part in words(result) for part in ("3 serials", "1/N", "matters little"))
    assert len(result.stdout.splitlines()) <= 10
    assert result.stderr == ""


def test_it_says_when_no_mean_exists(run):
    assert "No mean exists" in words(run("serials", 60))
    facts = strict(run("serials", 60, "--json").stdout)
    assert [facts[name] for name in ("median", "mean", "mode", "low", "high", "prob")] == [
        119, None, 60, 63, 1190, 0.9,
    ]  # fmt: skip


def test_it_says_when_a_bound_is_cutting_off_the_answer(run):
    assert "1,000 is cutting off" in words(run("serials", 60, "--upper", "1e3"))
    assert "sets no limit" in words(run("serials", 60, "--upper", "1,000", "--prior", "uniform"))
    assert "cutting off" not in words(run("serials", 30, 60, 90, "--upper", 2000))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("30 60 90 --replace --upper 2000", {"median": 113, "low": 91, "high": 243}),
        ("15 14 3 --prior uniform --upper 35 --prob 0.8 --interval hdi", {"low": 15, "high": 25}),
        ("33 125 246 --prior power:0 --interval upper --prob 95%", {"low": 246, "high": 1094}),
        ("33 125 246 --prior uniform --costs 1:19", {"guess": 1094}),
        ("1290 1590 1890 --first 1000 --step 10", {"median": 113}),
        ("999999999999999989 333333333333333331", {"mode": 999999999999999989}),
    ],
)
def test_options_reach_the_model(run, arguments, expected):
    facts = strict(run("serials", *arguments.split(), "--json").stdout)
    assert {name: facts[name] for name in expected} == expected


def test_standard_input_and_files_agree_with_typed_numbers(run, tmp_path):
    frame = pl.DataFrame({"serial": [30, 60, 90]})
    frame.write_csv(tmp_path / "a.csv")
    frame.write_parquet(tmp_path / "a.parquet")
    typed = run("serials", 30, 60, 90).stdout
    assert run("serials", "-", stdin="30\n60\n90\n").stdout == typed
    assert run("serials", tmp_path / "a.csv").stdout == typed
    assert run("serials", tmp_path / "a.parquet").stdout == typed


def test_several_prefixes_give_a_row_each(run):
    rows = strict(run("serials", "A30", "A60", "A90", "B60", "--json").stdout)["rows"]
    assert [(row["group"], row["median"], row["mean"] is None) for row in rows] == [
        ("A", 113, False),
        ("B", 119, True),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("3 4.5", "4.5"),
        ("3 40 --first 10", "below the first number"),
        ("60 --upper 50", "upper bound is 50"),
        ("60 --prior uniform", "improper"),
        ("60 --prob 90", "between 0 and 1"),
        ("60 --prior gamma", "'gamma'"),
        ("60 --prior power:x", "'x'"),
        ("60 --prior between:9:3", "9 to 3"),
        ("60 --costs 1:19", "infinite expected loss"),
        ("60 --costs 19", "HIGH:LOW"),
        ("60 --upper many", "'many'"),
        ("60 --upper 9^9^9", "9^9^9"),
        ("60 --first soon", "'soon'"),
        ("60 --column serial", "--column"),
        ("serials2024.csv", "no file 'serials2024.csv'"),
        ("60 --plot figure.bmp", ".png"),
        ("60 --report nowhere/report.html", "no folder"),
    ],
)
def test_bad_input_exits_2_with_one_message(run, arguments, message):
    result = run("serials", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_prior_fitted_to_a_file(run, tmp_path):
    sizes = [120, 340, 95, 610, 280, 150, 1200, 430]
    rows = [f"{row},Town {row},{size}" for row, size in enumerate(sizes, 1)]
    (tmp_path / "sizes.csv").write_text("\n".join(["id,name,fleet", *rows]))
    expected = hc.estimate([60], prior=hc.fit_prior(sizes)).mean()
    for column in ("", ":Fleet"):
        result = run("serials", 60, "--prior", f"fit:{tmp_path / 'sizes.csv'}{column}", "--json")
        assert strict(result.stdout)["mean"] == pytest.approx(expected)


def test_the_input_is_never_overwritten(run, tmp_path, monkeypatch):
    data = tmp_path / "serials.csv"
    data.write_text("serial\n30\n60\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link.csv").symlink_to(data)
    (tmp_path / "same.csv").hardlink_to(data)
    for source in (data, "~/serials.csv", "~/se*.csv", "~/link.csv", "~/same.csv"):
        assert "is read by this command" in run("serials", source, "--output", data).output
    fitted = run("serials", 30, "--prior", "fit:~/serials.csv", "--output", "~/link.csv")
    assert "is read by this command" in fitted.output
    assert data.read_text() == "serial\n30\n60\n"


def test_the_main_job_loads_no_heavy_library():
    script = (
        "import sys; from headcount._cli.app import run; "
        "run(['serials', '30', '60', '90']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "headcount" in loaded
    assert not {"scipy", "duckdb", "narwhals", "matplotlib", "jinja2", "pandas"} & set(loaded)


def test_a_month_of_arxiv(run, shared):
    header, *lines = (shared / "data" / "arxiv_citations.csv").read_text().splitlines()
    text = "\n".join([header, *(line for line in lines if "2023-05" in line)])
    result = run("serials", "-", "--column", "as_typed", "--pattern", PATTERN, "--json", stdin=text)
    facts = strict(result.stdout)
    assert [facts[name] for name in ("seen", "median", "low", "high")] == [23, 19100, 18575, 21110]
