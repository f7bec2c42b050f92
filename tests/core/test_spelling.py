"""Messages name Python's arguments in Python, and flags that exist under the command."""

import ast
import re
from pathlib import Path

import pytest

import headcount as hc
from headcount._cli.parser import OUTPUT
from headcount._core.spelling import as_command, option
from headcount._features import REQUESTS
from headcount._request.data import Data
from headcount._request.declaration import load
from headcount._request.job import Job, all_options

SOURCES = {
    path: ast.parse(path.read_text("utf-8")) for path in Path(hc.__file__).parent.rglob("*.py")
}
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
COMMANDS = list(map(load, REQUESTS))


def flags_of(command):
    options = (all_options(command) | OUTPUT).values()
    return {flag for each in options for flag in (each.flag, each.negation)}


def written(command, name, value):
    with as_command(Job(command, Data(), {}).flags):
        return option(name, value)


def named_options():
    """Yield the name in each call of `option`, with its value if that is True or False."""
    for tree in SOURCES.values():
        for node in ast.walk(tree):
            match node:
                case ast.Call(ast.Name("option"), [ast.Constant(name), ast.Constant(bool(value))]):
                    yield name, value
                case ast.Call(ast.Name("option"), [ast.Constant(name), *_]):
                    yield name, None


def test_every_option_that_a_message_names_is_a_flag():
    named = set(named_options())
    assert named
    for name, value in named:
        assert any(written(each, name, value) in flags_of(each) for each in COMMANDS), (name, value)


def test_every_flag_that_is_written_out_exists():
    texts = (
        node.value
        for tree in SOURCES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    existing = {"--version", "--help", "--port", "--no-browser", "--no-", "--model"}
    existing = existing.union(*map(flags_of, COMMANDS))
    assert {flag for text in texts for flag in FLAG.findall(text)} - existing == set()


def test_no_flag_is_written_out_where_python_users_would_read_it():
    for path, tree in SOURCES.items():
        if path.stem in ("request", "spelling") or {"_cli", "_request", "_ui"} & {*path.parts}:
            continue
        texts = {node for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        for node in ast.walk(tree):
            match node:
                # Docstrings and the declarations of options are no messages.
                case ast.Expr(ast.Constant()) | ast.keyword("command" | "negation" | "flag"):
                    texts -= set(ast.walk(node))
        assert not [each.value for each in texts if FLAG.search(str(each.value))], path


@pytest.mark.parametrize(
    ("name", "value", "flag"),
    [
        ("serial", None, "--column"),
        ("identifier", None, "--id"),
        ("day_first", False, "--month-first"),
        ("exact_ids", False, "--loose-ids"),
        ("first", 5, "--first 5"),
        ("first", {"KA": 1001}, "--first KA=1001"),
        ("by", ["model", "No. 1"], "--by model --by 'No. 1'"),
        ("unit", "-x", "--unit=-x"),
    ],
)
def test_flags_may_be_named_unlike_their_arguments(name, value, flag):
    assert flag in [written(each, name, value) for each in COMMANDS]


def test_one_error_is_worded_for_each_interface(run):
    with pytest.raises(hc.InputError, match=r"prior=PowerLaw\(1, upper=N\)") as error:
        hc.estimate([60], prior=hc.Uniform())
    assert "--" not in str(error.value)
    message = run("serials", 60, "--prior", "uniform").stderr
    assert "--upper N" in message
    assert "=" not in message
