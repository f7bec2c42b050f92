"""The command line's grammar and help, made from the requests."""

import argparse
import inspect
import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, NoReturn

from headcount._core.errors import InputError
from headcount._core.version import VERSION
from headcount._features import REQUESTS
from headcount._output.handover import ENDINGS
from headcount._request.declaration import NO, YES, Option, Request, Texts, load, options_in
from headcount._request.job import all_options

_ABOUT = """How many are there? Bayesian estimates from a few observations.

Examples:
  headcount serials 30 60 90
  headcount ui"""
_UI = "Open a page in the browser, where a file can be dropped."

_FILES = {"output": "the figures", "plot": "a picture", "report": "a page"}
_HINTS = {
    "verbose": Annotated[bool, "Add the details that the report has."],
    "json": Annotated[bool, "Print one JSON object."],
} | {
    kind: Annotated[str, Option(f"Write {what}: {', '.join(ENDINGS[kind])}.", metavar="FILE")]
    for kind, what in _FILES.items()
}
OUTPUT = options_in(_HINTS, {})
"""The options that only the command line has."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str, **settings: Any) -> None:
        layout = partial(argparse.RawDescriptionHelpFormatter, max_help_position=32, width=100)
        super().__init__(
            name, description=description, formatter_class=layout, allow_abbrev=False, **settings
        )

    def error(self, message: str) -> NoReturn:
        message = message.replace("unrecognized arguments", "no such option")
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def choose_command(arguments: Sequence[str]) -> NoReturn:
    """Deal with arguments that name no command: show the help or the version, or refuse them."""
    wants = {each.name: f"{each.have}: {each.want.lower()}" for each in map(load, REQUESTS)}
    wants["ui"] = _UI
    listing = "\n".join(["commands:", *(f"  {name:12}{want}" for name, want in wants.items())])
    parser = _Parser("headcount", _ABOUT, usage="headcount COMMAND [options]", epilog=listing)
    parser.add_argument("--version", action="version", version=f"headcount {VERSION}")
    parser.parse_known_args(arguments or ["--help"])
    parser.error(f"there is no command {arguments[0]!r}")


def parse_ui(arguments: Sequence[str]) -> argparse.Namespace:
    """Read the arguments of ``headcount ui``."""
    parser = _Parser("headcount ui", f"{_UI}\n\nExample:\n  headcount ui cameras.xlsx")
    parser.add_argument("file", nargs="?", metavar="FILE", help="A file to start with.")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="By default, a free one.")
    parser.add_argument("--no-browser", action="store_true", help="Only print the address.")
    return parser.parse_args(arguments)


def parse(request: Request, arguments: Sequence[str]) -> tuple[list[str], Texts]:
    """Return the words that are no options, and the texts of each option."""
    forms = ["VALUES"] * bool(request.typed) + ["FILES"] * bool(request.files)
    name = f"headcount {request.name}"
    parser = _Parser(
        name, inspect.getdoc(request.run) or "", usage=f"{name} {'|'.join(forms)} [options]"
    )
    files = f"{request.files} Give - for standard input." if request.files else ""
    parser.add_argument(
        "words", nargs="*", metavar="|".join(forms), help=f"{request.typed} {files}"
    )
    for option in (all_options(request) | OUTPUT).values():
        _add(parser, option)
    texts = vars(parser.parse_intermixed_args(arguments or ["--help"]))
    words = texts.pop("words")
    if negative := next((word for word in words if re.match(r"-\d", word)), None):
        raise InputError(f"{negative!r} is negative. Give 0 or more.")
    return words, {name: given for name, given in texts.items() if given}


def _add(parser: _Parser, option: Option) -> None:
    text = option.help.replace("%", "%%") + " May be repeated." * option.many
    if option.kind is bool:
        # Every switch can be turned off, which is worth showing unless it is off already.
        off = argparse.SUPPRESS if option.default is False else "The opposite."
        for flag, value, shown in (option.flag, YES, text), (option.negation, NO, off):
            parser.add_argument(
                flag, dest=option.name, action="append_const", const=value, help=shown
            )
        return
    usual = "N" if option.kind in (int, float) else "COLUMN" if option.column else "TEXT"
    metavar = option.metavar or "|".join(option.choices) or usual
    text += f" By default {option.default}." if option.default else ""
    parser.add_argument(option.flag, dest=option.name, action="append", metavar=metavar, help=text)
