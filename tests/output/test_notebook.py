"""The notebook for teachers runs, and shows what it would print and draw today."""

import json
from pathlib import Path

import matplotlib.pyplot as plt

NOTEBOOK = Path(__file__).parents[2] / "examples" / "locomotive.ipynb"


def test_each_cell_gives_the_text_and_the_pictures_stored_with_it(capsys):
    cells = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]
    names = {}
    for cell in (each for each in cells if each["cell_type"] == "code"):
        exec("".join(cell["source"]), names)
        stored = cell["outputs"]
        assert capsys.readouterr().out == "".join("".join(each.get("text", "")) for each in stored)
        assert len(plt.get_fignums()) == sum("image/png" in each.get("data", {}) for each in stored)
        plt.close("all")
    assert 165 <= names["held"] <= 195
