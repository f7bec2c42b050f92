"""Every command's JSON is as the schema says, and one kind of answer always has the same keys."""

import json
from importlib.resources import files
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from headcount._features import REQUESTS

SCHEMA = json.loads(files("headcount").joinpath("schema.json").read_text())
EXAMPLES = Path(__file__).parents[2] / "examples"
LAKES = "lake,marked,caught,recaptured\nA,60,50,15\nB,9,7,0\n"
STREAMS = "stream,pass1,pass2,pass3\nA,180,115,94\nB,60,31,12\n"
SHOPS = "shop,order,date\n" + "".join(
    f"{shop},{pace * month + 7 * month**2},2025-0{month}-1{month}\n"
    for shop, pace in (("A", 1000), ("B", 3000))
    for month in range(1, 8)
)
COMMANDS = [
    ("serials", "serials 30 60 90", None),
    ("serials", "serials 60 --upper 1000 --value 5 --above 100", None),
    ("serials", "serials 30 60 90 --no-detect --costs 1:19", None),
    ("serials", "serials 19 40 42 60 504", None),
    ("serials", "serials --seen 3 --highest 90", None),
    ("serial_groups", "serials A30 A60 A90 B60 B70", None),
    ("serial_groups", "serials months_simulated.csv --trend month", None),
    ("rate", "rate receipts_simulated.csv", None),
    ("rate", "rate receipts_simulated.csv --when 20000 --forecast 2 --value 4", None),
    ("rates", "rate - --by shop", SHOPS),
    ("recapture", "recapture 23 19 4", None),
    ("recapture", "recapture 23 19 0", None),
    ("recapture", "recapture voles_simulated.csv --equal-catchability", None),
    ("capture_groups", "recapture -", LAKES),
    ("removal", "removal 180 115 94", None),
    ("capture_groups", "removal - --by stream", STREAMS),
    ("repeats", "repeats 9 5 3 2 2 1 1 1 1", None),
    ("repeats", "repeats 1 1 1 1", None),
    ("repeats", "repeats 9 5 3 1 1 --fraction 0.1", None),
    ("repeats", "repeats 3 2 1 1 --equal-abundance", None),
    ("repeat_groups", "repeats crashes_simulated.csv --column stack --by target", None),
    ("probes", "probes 12 1e6 2^32", None),
    ("probes", "probes 0 100 1e4", None),
    ("proportion", "proportion 140 250", None),
    ("proportions", "proportion pages_simulated.csv --successes orders --trials visits", None),
    ("plan", "plan --width 20%", None),
    ("plan", "plan --novelty 5% crashes_simulated.csv --column stack", None),
    ("error", "serials 3 4.5", None),
    ("error", "serials -", "left,right\n30,700\n60,1500\n90,2600\n"),
]


def keys_of(kind):
    definition = SCHEMA["$defs"][kind]
    parent = definition.get("$ref", "").rpartition("/")[2]
    return {*definition["required"], *(keys_of(parent) if parent else ())}


def test_the_schema_is_valid_and_every_command_is_held_to_it():
    Draft202012Validator.check_schema(SCHEMA)
    assert {words.split()[0] for _, words, _ in COMMANDS} == set(REQUESTS)


@pytest.mark.parametrize(("kind", "words", "stdin"), COMMANDS, ids=[each[1] for each in COMMANDS])
def test_json_has_the_keys_of_its_kind(run, monkeypatch, kind, words, stdin):
    monkeypatch.chdir(EXAMPLES)
    printed = json.loads(run(*words.split(), "--json", stdin=stdin).stdout)
    assert set(printed) == keys_of(kind), printed.get("error")
    Draft202012Validator(SCHEMA | {"anyOf": [{"$ref": f"#/$defs/{kind}"}]}).validate(printed)
    assert kind == "error" or printed["headline"]["quantity"]
