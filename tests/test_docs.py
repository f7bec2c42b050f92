"""The manual's examples are run, and everything public is in it."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import headcount as hc
from headcount._features import REQUESTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LOOSE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=[page.stem for page in chosen])


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pages_with("python")
@pytest.mark.usefixtures("beside_the_examples")
def test_python_examples(page):
    assert all(block.startswith(">>>") for block in blocks(page, "python"))
    text = "\n".join(blocks(page, "python"))
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=LOOSE).run(test).failed == 0


@pages_with("console")
@pytest.mark.usefixtures("beside_the_examples")
def test_command_examples(page):
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.replace("\\\n", "").partition("\n")
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        assert done.returncode == (2 if shown.startswith("Error") else 0), done.stderr
        printed = done.stderr if done.returncode else done.stdout
        matches = doctest.OutputChecker().check_output(shown or "...", printed, LOOSE)
        assert matches, f"$ {command}\n{printed}"


@pytest.mark.parametrize("command", REQUESTS)
def test_each_command_has_an_example_and_each_option_is_in_the_manual(run, command):
    help_text = run(command, "--help").stdout
    assert re.search(rf"Examples?:\s+headcount {command} ", help_text)
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert f"headcount {command}" in manual
    options = set(re.findall(r"--[a-z][a-z-]+", help_text)) - {"--help", "--detect"}
    assert not [option for option in options if option not in manual]


def test_every_public_name_is_in_the_reference():
    listed = re.findall(r"^::: headcount\.(\w+)", (ROOT / "docs/reference.md").read_text(), re.M)
    assert sorted(listed) == hc.__all__
