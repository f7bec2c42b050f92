"""Messages name Python's arguments in Python, and flags that exist under the command."""

import ast
import re
from pathlib import Path

import pytest
import typer

import headcount as hc
from headcount._cli.app import build_app
from headcount._core.spelling import as_command, option

SOURCES = {
    path: ast.parse(path.read_text("utf-8")) for path in Path(hc.__file__).parent.rglob("*.py")
}
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]+")


@pytest.fixture(scope="module")
def commands():
    return typer.main.get_command(build_app()).commands.values()


def flags_of(command):
    return {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}


def written(command, name, value):
    with as_command(command.flags):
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


def test_every_option_that_a_message_names_is_a_flag(commands):
    named = set(named_options())
    assert named
    for name, value in named:
        assert any(written(each, name, value) in flags_of(each) for each in commands), (name, value)


def test_every_flag_that_is_written_out_exists(commands):
    texts = (
        node.value
        for tree in SOURCES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    existing = {"--version", "--help"}.union(*map(flags_of, commands))
    assert {flag for text in texts for flag in FLAG.findall(text)} - existing == set()


def test_no_flag_is_written_out_where_python_users_would_read_it():
    for path, tree in SOURCES.items():
        if path.stem in ("command", "spelling") or "_cli" in path.parts or "command" in path.parts:
            continue
        texts = {node for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        for node in ast.walk(tree):
            match node:
                case ast.Expr(ast.Constant()) | ast.keyword("command"):  # Docstrings, `spelled`.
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
    ],
)
def test_flags_may_be_named_unlike_their_arguments(commands, name, value, flag):
    assert flag in [written(each, name, value) for each in commands]


def test_one_error_is_worded_for_each_interface(run):
    with pytest.raises(hc.InputError, match=r"prior=PowerLaw\(1, upper=N\)") as error:
        hc.estimate([60], prior=hc.Uniform())
    assert "--" not in str(error.value)
    message = run("serials", 60, "--prior", "uniform").stderr
    assert "--upper N" in message
    assert "=" not in message
