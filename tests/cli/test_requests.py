"""What every request shares: its examples, its Python, its JSON and its questions."""

import io
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import headcount as hc
from headcount._features import REQUESTS
from headcount._output.text import as_text
from headcount._request.data import Data
from headcount._request.declaration import load
from headcount._request.job import Job

EXAMPLES = [(name, example) for name in REQUESTS for example in load(name).examples]
each_example = pytest.mark.parametrize(
    ("name", "example"), EXAMPLES, ids=[example.title for _, example in EXAMPLES]
)
FLAT = "--prior", "uniform", "--no-detect"
TWO_COLUMNS = "left,right\n30,700\n60,1500\n90,2600\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def job_for(name, example):
    if "\n" not in example.text:
        return Job(load(name), Data(example.text.split()), example.options)
    upload = io.BytesIO(example.text.encode())
    upload.name = "data.csv"
    return Job(load(name), Data(files=[upload]), example.options)


@each_example
def test_the_command_and_the_python_of_a_job_give_its_answer(run, capsys, name, example):
    job = job_for(name, example)
    expected = as_text(job.answer(), 40).split("\n\n")[0]
    Path("data.csv").write_text(example.text)
    assert run(*job.command()[1:]).stdout.startswith(expected)
    exec(job.python(), {})
    assert capsys.readouterr().out.startswith(expected)


def test_requests_in_several_threads_share_nothing():
    def answer(pair):
        return as_text(job_for(*pair).answer(), 40)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, EXAMPLES)) == list(map(answer, EXAMPLES))


def test_only_the_command_line_may_name_a_file_in_an_option():
    Path("sizes.csv").write_text("size\n120\n340\n95\n610\n280\n150\n")
    texts = {"prior": ["fit:sizes.csv"]}
    assert Job(load("serials"), Data(["60"], local=True), texts).answer().facts["median"] > 60
    with pytest.raises(hc.InputError, match="unknown here") as error:
        Job(load("serials"), Data(["60"]), texts).answer()
    assert error.value.option == "prior"


def test_to_dict_is_the_json(run):
    printed = json.loads(run("probes", 12, "1e6", "2^32", "--json").stdout)
    posterior = hc.estimate(hc.Probes(12, 10**6, 2**32))
    assert posterior.to_dict() == printed
    low, high = posterior.interval()
    assert printed["schema"] == 1
    assert printed["headline"] == {"quantity": "count", "median": 50_115, "low": low, "high": high}
    assert printed["methods"] == posterior.methods()
    assert all(word in printed["methods"] for word in ("12 hits", "binomial", hc.__version__))


def test_the_chance_of_more_than_a_count(run):
    # Under a flat prior, two serials whose highest is m leave P(N > n) = (m - 1) / n.
    arguments = ["10", "60", "--prior", "uniform", "--no-detect", "--above", "118", "--json"]
    answer = json.loads(run("serials", *arguments).stdout)
    assert list(answer["above"].values()) == [pytest.approx(59 / 118)]
    assert "The chance of more than 118 is 50%." in answer["lead"]


def test_a_count_may_have_commas_but_a_decimal_comma_is_refused(run):
    assert "more than 1,180 is 5%" in run("serials", 10, 60, *FLAT, "--above", "1,180").stdout
    assert run("serials", 10, 60, "--above", "0,500").exit_code == 2


def test_a_summary_stands_for_the_serials(run):
    answer = json.loads(run("serials", "--seen", 3, "--highest", 90, "--json").stdout)
    assert (answer["median"], answer["low"], answer["high"]) == (113, 91, 242)
    assert run("serials", "--seen", 3).exit_code == 2


@pytest.mark.parametrize("words", ["serials 3 4.5 5.5", "serials 3 --nothing", "nothing"])
def test_an_error_is_json_too(run, words):
    result = run(*words.split(), "--json")
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["choices"]) == (2, [])
    assert printed["error"] in result.stderr


def test_without_a_terminal_a_question_lists_its_flags(run):
    Path("a.csv").write_text(TWO_COLUMNS)
    plain, asked = run("serials", "a.csv"), run("serials", "a.csv", "--json")
    assert (plain.exit_code, plain.stdout, asked.exit_code) == (2, "", 2)
    assert "--column left" in plain.stderr
    flags = next(c["flags"] for c in json.loads(asked.stdout)["choices"] if "left" in c["flags"])
    assert json.loads(run("serials", "a.csv", "--json", *flags).stdout)["median"] == 113


def test_in_python_a_choice_is_options_to_add():
    Path("a.csv").write_text(TWO_COLUMNS)
    with pytest.raises(hc.Question) as asked:
        hc.Serials.from_file("a.csv")
    choice = next(each for each in asked.value.choices if "left" in each.label)
    assert hc.Serials.from_file("a.csv", **choice.options).highest == 90


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_at_a_terminal_it_asks_and_then_gives_the_whole_command(run):
    Path("a.csv").write_text(TWO_COLUMNS)
    choices = json.loads(run("serials", "a.csv", "--json").stdout)["choices"]
    number = 1 + next(at for at, each in enumerate(choices) if "left" in each["flags"])
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"what?\n{number}\n".encode())
    command = [sys.executable, "-m", "headcount", "serials", "a.csv"]
    printed = subprocess.check_output(command, stdin=terminal, stderr=terminal, timeout=120)
    shown = os.read(keyboard, 10_000).decode()
    os.close(keyboard), os.close(terminal)
    assert b"About 113" in printed
    assert shown.count("Choose 1 to") == 2
    assert shlex.split(shown.partition("Next time:")[2])[1:] == [*command[3:], "--column", "left"]


@pytest.mark.parametrize("failing", ["--report", "--plot"])
def test_all_files_are_replaced_or_none(run, failing):
    files = {"--output": "table.csv", "--plot": "plot.png", "--report": "report.html"}
    for flag, name in files.items():
        Path(name).mkdir() if flag == failing else Path(name).write_text("old")
    assert (
        run("probes", 1, 9, 99, *(word for pair in files.items() for word in pair)).exit_code == 2
    )
    assert sorted(os.listdir()) == sorted(files.values())  # noqa: PTH208
    assert {Path(name).read_text() for flag, name in files.items() if flag != failing} == {"old"}


def test_a_failure_while_drawing_replaces_nothing(run, monkeypatch):
    def full_disk(*arguments, **keywords):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", full_disk)
    Path("table.csv").write_text("old")
    with pytest.raises((OSError, SystemExit)):
        sys.exit(run("probes", 1, 9, 99, "--output", "table.csv", "--report", "r.html").exit_code)
    assert [path.read_text() for path in Path().iterdir()] == ["old"]
