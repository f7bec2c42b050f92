import os
import re
import shlex
from pathlib import Path

import pytest

from headcount._features import REQUESTS
from headcount._request.declaration import load

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("ui")

REGISTER = "model,serial\nA,KX-0412\nA,KX-1873\nA,KX-2650\nB,KX-0088\nB,KX-0305\nB,KX-0517\n"
MARKUP = "<img src=x onerror=alert(1)>$\\frac{"
SETTLED = """async () => {
    while (document.querySelector("main").ariaBusy !== "false")
        await new Promise((done) => setTimeout(done, 10));
}"""


def settled(page):
    page.evaluate(SETTLED)
    return page


def press(page, name):
    settled(page).get_by_role("button", name=name).first.click()
    settled(page)


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    settled(page)


def choose_file(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content.encode()})
    expect(page.locator("#name")).to_have_text(name)
    settled(page)


def headline(page):
    return settled(page).locator("#view h1").inner_text()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value


def squeezed(text):
    return " ".join(text.split())


@pytest.fixture
def agrees(page, run, tmp_path, monkeypatch):
    """Check that the command which the page shows prints the page's sentences and rows."""
    monkeypatch.chdir(tmp_path)

    def agrees(name="pasted.txt", content=None):
        Path(name).write_text(content or page.input_value("#text"))
        press(page, "The answer")
        shown = page.locator("#view > hgroup > *, #view > :not(.folds) tr").all_inner_texts()
        press(page, "Take it away")
        printed = squeezed(run(*shlex.split(page.inner_text("#command"))[1:]).stdout)
        assert re.search(r"\d", "".join(shown))
        assert [each for each in map(squeezed, shown) if each not in printed] == []

    return agrees


@pytest.mark.parametrize("name", REQUESTS)
def test_each_example_gives_what_the_command_and_the_python_give(page, agrees, name, capsys):
    for example in load(name).examples:
        press(page, "Start")
        press(page, example.title)
        agrees()
        exec(page.inner_text("#python"), {})
        figures = re.findall(r"\d[\d,.]*\d", headline(page))
        assert set(figures) <= set(re.findall(r"\d[\d,.]*\d", capsys.readouterr().out))


def test_a_file_is_corrected_by_clicks(page, agrees):
    choose_file(page, "register.csv", REGISTER)
    press(page, load("serials").have)
    expect(page.locator("#rows small", has_text="412")).to_be_visible()
    whole = headline(page)

    press(page, "Leave out row 4")
    assert headline(page) != whole
    expect(page.locator("#left-out")).to_contain_text("KX-2650")
    press(page, "Take back row 4")
    assert headline(page) == whole

    press(page, "Leave out row 3")
    page.get_by_label("Role of model").select_option(load("serials").own_options["by"].label)
    agrees("register.csv", REGISTER)
    assert {"--by", "--skip-rows"} <= set(page.inner_text("#command").split())


def test_a_question_is_a_set_of_buttons(page, agrees):
    fill(page, "Your data", "left\tright\n30\t700\n90\t150\n60\t420")
    press(page, load("serials").have)
    page.locator(".blocking").get_by_role("button", name="right").click()
    agrees()
    assert "--column right" in page.inner_text("#command")


def test_options_update_the_answer_in_place_and_a_bad_one_loses_nothing(page, agrees):
    fill(page, "Your data", "30 60 90")
    press(page, load("serials").have)
    expect(page.locator("#picture-0")).to_have_attribute("src", re.compile("^data:image/png"))
    fill(page, "Unit", "tanks")
    fill(page, "Probability", "ninety")
    expect(page.locator(".field", has=page.locator("[name=prob]"))).to_contain_text("'ninety'")
    expect(page.locator("[name=prob]")).to_be_focused()
    fill(page, "Probability", "80%")
    fill(page, "Chance of more than", "150")
    expect(page.locator("#message")).to_be_hidden()
    assert re.search(r"tanks.*80%.*more than 150", page.inner_text("hgroup"), re.S)
    agrees()


def test_each_download_and_the_text_to_paste(page, run, tmp_path):
    press(page, load("serials").examples[0].title)
    press(page, "Take it away")
    command = shlex.split(page.inner_text("#command"))[1:]
    for ending in (".csv", ".json"):
        run(*command, "--output", tmp_path / f"table{ending}")
        saved = download(page, f"The table as {ending}").path()
        assert saved.read_bytes() == (tmp_path / f"table{ending}").read_bytes()
    assert headline(page) in download(page, "One page").path().read_text()
    starts = {
        ".xlsx": b"PK",
        ".parquet": b"PAR1",
        ".png": b"\x89PNG",
        ".svg": b"<?xml",
        ".pdf": b"%PDF",
    }
    for ending, start in (starts | {".tsv": b"", ".md": b"**"}).items():
        saved = download(page, f"as {ending}")
        assert saved.suggested_filename.endswith(ending)
        assert saved.path().read_bytes().startswith(start)
    press(page, "Copy: For a forum")
    assert headline(page) in page.evaluate("navigator.clipboard.readText()")


def test_reloading_and_going_back_keep_the_work_and_tabs_are_independent(page, browser, server):
    choose_file(page, "one.csv", "serial\n30\n60\n90\n")
    press(page, load("serials").have)
    fill(page, "Unit", "tanks")
    first = headline(page)
    with browser.new_page() as other:
        other.goto(server.address)
        fill(other, "Your data", "3000 6000 9000")
        press(other, load("serials").have)
        assert "tanks" not in headline(other)
    page.reload()
    assert headline(page) == first
    press(page, "Leave out row 4")
    page.go_back()
    expect(page.locator("#view h1")).to_have_text(first)


def test_users_text_stays_text(page):
    choose_file(page, f"{MARKUP}.csv", f"{MARKUP},serial\n{MARKUP},30\n{MARKUP},90\nb,44\nb,71\n")
    press(page, load("serials").have)
    page.get_by_label(f"Role of {MARKUP}").select_option(load("serials").own_options["by"].label)
    fill(page, "Title", f"../{MARKUP}")
    for screen in ("Your table", "The answer", "Take it away"):
        press(page, screen)
        assert page.inner_text("#view").count(MARKUP) > 1
        assert page.locator("img[src=x]").count() == 0
    picture = download(page, "as .svg")
    assert re.fullmatch(r"[\w-]+\.svg", picture.suggested_filename)
    assert "<img" not in re.sub(r"<!--.*?-->", "", picture.path().read_text())


def test_an_upload_is_deleted_when_it_is_replaced(page, server):
    choose_file(page, "one.csv", "serial\n880001\n880333\n880999\n")
    press(page, load("serials").have)
    assert server.holding(b"880333")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        choose_file(page, "two.csv", "serial\n30\n60\n90\n")
    assert not server.holding(b"880333")


def test_the_lesson(page):
    press(page, "The lesson")
    # Downey's Think Bayes gives these means.
    expect(page.locator(".mean dd")).to_have_text("333.4")
    page.get_by_label("upper bound").fill("500")
    expect(page.locator(".mean dd")).to_have_text("207.1")
    fill(page, "Observations", "60 30 90 77")
    press(page, "Remove 77")
    page.get_by_label("exponent").fill("1")
    expect(page.locator(".mean dd")).to_have_text("130.7")
    page.get_by_label("Compare priors").check()
    expect(page.locator("#comparison tr")).to_have_count(4)

    for problem in ("Cells", "Taxis"):
        page.get_by_label("Problem").select_option(problem)
        for move in ("Hide a new", "Draw one", "Draw one", "Reveal"):
            press(page, move)
        expect(page.locator(".chip")).to_have_count(2)
    assert int(page.inner_text(".truth dd")) >= max(map(int, page.input_value("#seen").split()))
    press(page, "Repeat")
    expect(page.locator("#coverage td + td")).to_have_text([re.compile(r"\d+%")] * 6)


def test_a_job_by_keyboard_with_labels_at_360_pixels(page):
    def reach(selector):
        for _ in range(60):
            if settled(page).locator(f"{selector}:focus").count():
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {selector}")

    page.set_viewport_size({"width": 360, "height": 700})
    reach("#text")
    page.keyboard.insert_text(REGISTER)
    for control in ("#job-serials", "#row-3", "#view .primary", "#view .primary"):
        reach(control)
        page.keyboard.press("Enter")
    expect(page.locator("#command")).to_contain_text("--skip-rows 3")

    unnamed = "input:not([hidden]), select, textarea, img, svg[role=img]"
    names = (
        "all => all.filter(e => !(e.labels?.length || e.ariaLabel || e.alt)).map(e => e.outerHTML)"
    )
    for screen in ("Start", "Your table", "The answer", "Take it away", "The lesson"):
        press(page, screen)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator(unnamed).evaluate_all(names) == []


def test_long_work_shows_progress_holds_up_no_other_tab_and_is_cancelled(
    serving, browser, tmp_path
):
    # The server reads the file that it was given at each request, and a pipe never ends.
    file = tmp_path / "orders.csv"
    file.write_text("serial\n30\n60\n90\n")
    with serving(file, "--no-browser") as server, browser.new_page() as page:
        page.goto(server.address)
        expect(page.locator(".suggested")).to_contain_text(load("serials").have)
        file.unlink()
        os.mkfifo(file)
        page.click("#job-serials")
        expect(page.locator("#progress")).to_contain_text("Working")
        assert "html" in server.work(text="30 60 90")

        workers = set(server.workers())
        page.click("#cancel")
        expect(page.locator("#view h1")).to_have_text("Cancelled.")
        for _ in range(300):
            page.wait_for_timeout(100 if workers <= set(server.workers()) else 0)
        assert len(workers - set(server.workers())) == 1

        server.process.terminate()
        server.process.wait()
        page.fill("[name=unit]", "orders")
        expect(page.locator("#stopped")).to_be_visible()
        expect(page.locator("[name=unit]")).to_have_value("orders")
