import json
import math
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import headcount as hc
from headcount._core.results import Columns
from headcount._output.answer import Answer
from headcount._output.worth import read_value, with_worth

PRICE = stats.lognorm(math.log(65 / 45) / 2 / stats.norm.ppf(0.95), scale=math.sqrt(45 * 65))


def chances(count, amounts):
    """P(count * price <= amount), by plain summation."""
    n = np.arange(count.ppf(0), count.ppf(1 - 1e-7) + 1)
    return [count.pmf(n) @ PRICE.cdf(amount / n) for amount in amounts]


def test_a_fixed_value_scales_the_figures(run):
    found = json.loads(run("serials", 30, 60, 90, "--value", 55, "--json").stdout)
    assert found["value"] == {
        **{name: 55 * found[name] for name in ("median", "low", "high")},
        "each": {"median": 55, "low": 55, "high": 55},
    }
    assert "At 55 each, 113 would be worth about 6,200" in found["notes"]["Worth"][0]


def test_a_range_is_a_log_normal_that_is_90_percent_sure_of_it(run):
    done = run("serials", 30, 60, 90, "--value", "45:65", "--prob", 0.8, "--json")
    value = json.loads(done.stdout)["value"]
    assert (value["each"]["low"], value["each"]["high"]) == pytest.approx((45, 65), rel=1e-5)
    found = chances(hc.estimate([30, 60, 90]), [value["low"], value["median"], value["high"]])
    assert found == pytest.approx([0.1, 0.5, 0.9], abs=2e-4)


def test_each_row_with_an_estimate_gets_its_worth():
    counts = [hc.Discrete([0, 10, 30], [1, 30, 9]), None, hc.Uniform(upper=500)]
    figures = np.ma.array([10, 0, 250], mask=[False, True, False])
    table = Columns({"value": list("abc"), "median": figures, "low": figures, "high": figures})
    answer = Answer("", table=table, count_of_row=counts.__getitem__)
    first, second, third = with_worth(answer, read_value("45:65"), 0.9).table
    assert (first["value (group)"], second["value"]) == ("a", None)
    for row, count in (first, counts[0]), (third, counts[2]):
        with np.errstate(divide="ignore"):
            found = chances(count, [row["value_low"], row["value"], row["value_high"]])
        assert found == pytest.approx([0.05, 0.5, 0.95], abs=1e-3)
    assert with_worth(answer, read_value("2.5"), 0.9).table["value"].tolist() == [25, None, 625]


@pytest.mark.parametrize("value", ["0", "65:45", "1:2:3", "nan", "cheap"])
def test_a_bad_value_is_refused(run, value):
    done = run("serials", 30, 60, 90, "--value", value)
    assert done.exit_code == 2
    assert "The value is" in done.stderr


def test_a_share_has_no_worth(run):
    assert "no estimate of a count" in run("proportion", 3, 10, "--value", 55).stderr


def test_the_worth_is_in_a_workbook_and_in_markdown(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    title = "*Mine* <b> [x](y) #1"
    for name in "a.xlsx", "a.md":
        run("serials", 30, 60, 90, "--value", 55, "--title", title, "--output", name)
    cells = dict(openpyxl.load_workbook("a.xlsx").active.iter_cols(values_only=True))
    assert cells["value"] == 55 * cells["median"]
    page = MarkdownIt().render(Path("a.md").read_text())
    assert page.startswith("<h3>*Mine* &lt;b&gt; [x](y) #1</h3>\n<p><strong>About 113")
    assert "<strong>Worth.</strong>" in page
