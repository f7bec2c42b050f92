"""The page in a real browser: its start, its redraws, and a large file."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from harness import command, duration, seconds, show

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
HEADCOUNT = sys.executable, "-m", "headcount"
# From the input event to the first frame after the change that it brings.
REDRAW = """async ([field, value, watched]) => {
    const changed = new Promise((done) => new MutationObserver(done).observe(
        document.querySelector("#view"), watched));
    const start = performance.now();
    Object.assign(document.querySelector(field), { value })
        .dispatchEvent(new Event("input", { bubbles: true }));
    await changed;
    await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""
# Playwright's own waiting looks only twice a second.
APPEARS = """async (selector) => {
    while (!document.querySelector(selector)) await new Promise((done) => setTimeout(done, 10));
}"""
TEXT, PICTURE = {"childList": True}, {"subtree": True, "attributeFilter": ["data-picture"]}


@contextmanager
def visiting(browser):
    """Yield a tab on a new server, and the time from the command to its first page."""
    with browser.new_page() as page:
        start = time.perf_counter()
        with subprocess.Popen([*HEADCOUNT, "ui", "--no-browser"], stdout=subprocess.PIPE) as server:
            try:
                page.goto(server.stdout.readline().split()[-1].decode())
                yield page, time.perf_counter() - start
            finally:
                server.terminate()


def press(page, selector):
    page.wait_for_selector("main[aria-busy=false]")
    page.click(selector)
    page.wait_for_selector("main[aria-busy=false]")


def redraws(page, name, field, values, watched=TEXT):
    times = []
    for value in values:
        page.wait_for_timeout(150)
        times.append(page.evaluate(REDRAW, [field, str(value), watched]))
    median = statistics.median(times)
    figure = f"{duration(median)} (slowest {duration(max(times))})"
    show(name, figure, "100 ms" * (watched is TEXT), median <= 0.1 or watched is PICTURE)


def large_file(page, path):
    """Time from choosing the file to the first sentence, which stands above its rows."""
    ours = theirs = float("inf")
    for _ in range(3):
        press(page, "nav >> text=Start")
        page.fill("#text", "")
        start = time.perf_counter()
        page.set_input_files("#file", path)
        page.evaluate(APPEARS, ".suggested #job-serials")
        page.dispatch_event("#job-serials", "click")
        page.evaluate(APPEARS, "#rows")
        ours = min(ours, time.perf_counter() - start)
        press(page, "text=Remove")
        theirs = min(theirs, *seconds(command(*HEADCOUNT, "serials", path), rounds=1))
    figure = f"{duration(ours)} against {duration(theirs)}"
    show("A million rows, against the command", figure, "1 s more", ours <= theirs + 1)


def main():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        return show("The page", "not measured: Chromium is not installed")
    rng = np.random.default_rng(0)
    typed = [" ".join(map(str, rng.choice(900, size, replace=False) + 1)) for size in range(2, 17)]
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        browser, starts = driver.chromium.launch(executable_path=chromium, args=QUIET), []
        for _ in range(3):
            with visiting(browser) as (page, start):
                starts.append(start)
        show(
            "From the command to the first page", duration(min(starts)), "1.5 s", min(starts) <= 1.5
        )
        with visiting(browser) as (page, _):
            press(page, "text=The lesson")
            page.wait_for_timeout(3000)
            redraws(page, "Lesson: a slider", "#exponent", np.arange(1, 16) / 10)
            redraws(page, "Lesson: a typed serial", "#seen", typed)
            press(page, "nav >> text=Start")
            press(page, "#job-serials")
            redraws(page, "Answer: the picture after a typed serial", "#text", typed[::3], PICTURE)
            redraws(page, "Answer: the words after a typed serial", "#text", typed)
            path, serials = Path(folder, "serials.csv"), rng.choice(10**7, 10**6, replace=False) + 1
            path.write_text("\n".join(["serial", *map(str, serials)]))
            large_file(page, path)
        browser.close()
    return None
