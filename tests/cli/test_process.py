"""The command as a process: it loses nothing, leaves nothing behind and shows no traceback."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals and a shell")

TABLE = "city,serial\n東京,30\n東京,60\nBonn,7\nBonn,9\n"
LONG_QUERY = """
import sys
from headcount._cli.process import ending_cleanly
from headcount._tables.sources.engine import connect, reading_errors
with ending_cleanly(), reading_errors():
    connection = connect()
    print(flush=True)
    connection.sql("SELECT sum(hash(range)) FROM range(10000000000000)").fetchall()
"""
FORKED_WORKER = """
import multiprocessing, headcount
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(headcount.Serials.from_file, ["a.csv.gz"]))
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Work in a folder with a small table, and return the temporary folder of new processes."""
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(TABLE, encoding="utf-8")
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def shell(arguments, before=""):
    line = f'{before} "{sys.executable}" -m headcount {arguments}'
    return subprocess.run(line, shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("serials - --output a.csv < a.csv", "is read by this command"),
        ("serials - <&-", "Standard input is closed"),
        (f"probes 1 9 99 --output {'x' * 300}.csv", "too long"),
        pytest.param(
            "probes 1 9 99 > /dev/full",
            "No space left",
            marks=pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full"),
        ),
    ],
    ids=["input as output", "closed input", "long name", "full disk"],
)
def test_a_failure_is_one_line(scratch, arguments, cause):
    done = shell(arguments)
    [line] = [line for line in done.stderr.splitlines() if not line.endswith(" s)")]
    assert (done.returncode, cause in line) == (2, True), line
    assert Path("a.csv").read_text(encoding="utf-8") == TABLE
    assert sorted(path.name for path in scratch.parent.rglob("*")) == ["a.csv", "scratch"]


def test_scipy_is_imported_without_the_parts_of_numpy_that_it_does_not_use(scratch):
    imports = shell("proportion 140 250", before="PYTHONPROFILEIMPORTTIME=1").stderr
    assert "scipy.special" in imports
    assert "numpy.f2py." not in imports
    assert "numpy.testing." not in imports


def test_settings_meant_for_other_programs_do_no_harm(scratch):
    Path("matplotlibrc").write_text("text.usetex: True\n")
    settings = "PYTHONIOENCODING=latin-1 MPLBACKEND=module://missing_backend"
    done = shell("serials a.csv --by city --plot a.png", before=settings)
    assert done.returncode == 0, done.stderr
    assert "\\u6771\\u4eac" in done.stdout
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("program", "name"),
    [
        (["-m", "headcount", "serials", "-"], "SIGHUP"),
        (["-c", "import headcount; headcount.Serials.from_file('-')"], "SIGTERM"),
    ],
    ids=["command", "library"],
)
def test_no_copy_outlives_a_signal(scratch, program, name):
    with subprocess.Popen(
        [sys.executable, *program],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"30\n" * 1_000_000)  # Less would stay in memory.
        while not list(scratch.glob("*/*")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number := getattr(signal, name))
        assert process.wait(30) == -number
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_query_can_be_interrupted(scratch, name):
    with subprocess.Popen(
        [sys.executable, "-c", LONG_QUERY],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            process.stdout.readline()
            time.sleep(0.2)
            process.send_signal(number := getattr(signal, name))
            assert (process.wait(30), process.stderr.read()) == (-number, b"")
        finally:
            process.kill()
    assert not list(scratch.iterdir())


def test_a_forked_worker_leaves_no_copy(scratch):
    Path("a.csv.gz").write_bytes(gzip.compress(b"serial\n30\n60\n"))
    done = subprocess.run([sys.executable, "-c", FORKED_WORKER], capture_output=True, text=True)
    assert done.stdout == "[Serials([30, 60])]\n", done.stderr
    assert not list(scratch.iterdir())


def test_a_reader_that_has_seen_enough_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "headcount", "serials", "30", "60", "90"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.stderr == ""
