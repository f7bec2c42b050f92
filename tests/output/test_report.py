import contextlib
import re
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
import pytest
from scipy import stats

import headcount as hc
from headcount._core.questions import Choice
from headcount._core.results import Columns
from headcount._output.answer import Answer
from headcount._output.text import as_html
from running import run_command

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = "<img src=x onerror=document.title=1>$\\frac{$ & {{7*7}}"

pytestmark = pytest.mark.xdist_group("report")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    commands = {
        "serials": "serials 30 60 90",
        "groups": f"serials {EXAMPLES / 'cameras_simulated.csv'}",
        "rate": f"rate {EXAMPLES / 'receipts_simulated.csv'} --forecast 2",
        "recapture": "recapture 23 19 4",
        "bound": "recapture 23 19 0",
        "probes": "probes 12 1e6 2^64",
        "proportion": "proportion 140 250",
        "plan": "plan --width 0.2",
    }
    for name, words in commands.items():
        arguments = [*words.split(), "--report", f"{name}.html"]
        with contextlib.chdir(folder), mock.patch("sys.argv", ["headcount", *arguments]):
            assert run_command(*arguments).exit_code == 0
    hostile = {HOSTILE: [HOSTILE, HOSTILE, "b", "b"], "serial": [30, 90, 20, 70]}
    table = hc.estimate_groups(hostile, serial="serial", by=HOSTILE)
    table.report(folder / "hostile.html", unit=HOSTILE, title=HOSTILE)
    serials = np.random.default_rng(0).integers(1, 1000, 300_000)
    many = {"shop": np.arange(300_000) // 3, "serial": serials}
    hc.estimate_groups(pl.DataFrame(many), serial="serial", by="shop").report(folder / "many.html")
    return folder


def test_the_answer_comes_first_and_the_command_last(reports):
    page = (reports / "serials.html").read_text()
    parts = [
        "<h1>About 113 numbers were issued",
        "90% likely between 91 and 242.</h1>",
        "are in use",
        "<img",
        "<h2>Seen",
        "<h2>Assumed",
        "<h2>Sensitivity",
        "<h2>Classical",
        f"headcount {hc.__version__}",
        "headcount serials 30 60 90 --report serials.html",
    ]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)


def test_groups_are_compared_with_the_classical_total(tmp_path):
    seen = {"plant": ["A", "A", "A", "B", "B"], "serial": [30, 60, 90, 7, 400]}
    hc.estimate_groups(seen, serial="serial", by="plant").report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert f"add up to {(90 + 90 // 3 - 1) + (400 + 400 // 2 - 1)}." in page
    assert "row 2, which has the fewest serials" in page


def test_a_proportion_is_compared_with_clopper_and_pearson(reports):
    low, high = stats.binomtest(140, 250).proportion_ci(0.9)
    assert f"interval of {low:.2g} to {high:.2g}." in (reports / "proportion.html").read_text()


def test_from_python_the_page_gives_the_call(tmp_path):
    n = hc.estimate(hc.Serials([30, 60, 90], replace=True), prior=hc.PowerLaw(1, upper=2000))
    n.report(tmp_path / "report.html")
    call = re.search("<pre>(.*)</pre>", (tmp_path / "report.html").read_text())[1]
    assert eval(call, {name: getattr(hc, name) for name in hc.__all__}).mean() == n.mean()


def test_it_stays_small_with_100_000_groups(reports):
    assert (reports / "many.html").stat().st_size < 1_000_000
    assert "of 100,000 rows" in (reports / "many.html").read_text()


def test_a_notebook_gets_escaped_text():
    html = hc.estimate_groups({"g": [HOSTILE], "n": [60]}, serial="n", by="g")._repr_html_()
    assert "&lt;img" in html
    assert "<img" not in html


def test_every_page_opens_offline_and_fits(browser, reports):
    page, requests = browser.new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    for path in reports.glob("*.html"):
        requests.clear()
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")[0]
        for width in 360, 1280:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name


def test_users_text_stays_text(browser, reports):
    page = browser.new_page()
    page.goto((reports / "hostile.html").as_uri())
    assert page.locator("th").first.inner_text() == page.locator("td").first.inner_text() == HOSTILE
    assert page.title() == page.locator("h1").inner_text() == HOSTILE
    assert f"{HOSTILE} in 2 groups" in page.locator(".answer").inner_text()
    assert page.evaluate("[...document.images].every(image => image.src.startsWith('data:'))")


def test_a_wide_table_fits_on_paper(browser, tmp_path):
    labels = {name: [f"{name} number {row // 2}" for row in range(4)] for name in "ABCD"}
    seen = labels | {"serial": [3 * 10**11, 9 * 10**11, 40, 70]}
    table = hc.estimate_groups(
        seen, serial="serial", by=list(labels), first=1, prior=hc.PowerLaw(1, upper=10**6)
    )
    assert "note" in table.summary()
    hc.estimate_groups(seen, serial="serial", by=list(labels)).report(tmp_path / "digits.html")
    table.report(tmp_path / "note.html")
    page = browser.new_page(viewport={"width": 680, "height": 900})  # A4, within its margins.
    page.emulate_media(media="print")
    for path in tmp_path.iterdir():
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 680, path.name


def test_it_prints_on_a_few_pages(browser, reports):
    page = browser.new_page()
    page.goto((reports / "serials.html").as_uri())
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 3


def test_two_years_of_months_print_on_one_page(browser, tmp_path):
    days = np.arange(0, 730, 18)
    orders = 1000 + np.random.default_rng(0).poisson(40, 730).cumsum()[days]
    rate = hc.rate({"order": orders, "date": np.datetime64("2024-01-01") + days}, every="month")
    assert len(rate) == 24
    rate.report(tmp_path / "rate.html", title="Shop A")
    page = browser.new_page()
    page.goto((tmp_path / "rate.html").as_uri())
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_the_report_has_the_second_figure_the_question_the_models_and_the_methods():
    answer = Answer(
        "First.",
        lead=["Second."],
        questions=[hc.Question("Which <one>?", [Choice("This one", {"step": 2})])],
        models=Columns({"model": ["even", "odd"], "probability": [0.25, 0.75]}),
        methods=["By counting."],
    )
    parts = "First.", "Second.", "Which &lt;one&gt;?", "This one", "75%", "By counting."
    assert re.search(".*".join(map(re.escape, parts)), as_html(answer), re.DOTALL)
