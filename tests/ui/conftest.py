import http.client
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


class Server:
    """A running `headcount ui`, whose temporary files are all under `folder`."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.address = process.stdout.readline().split()[-1]
        self.port, self.query = urlsplit(self.address).port, urlsplit(self.address).query

    def send(self, path="/", method="GET", body=None, headers=(), query=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            query = self.query if query is None else query
            connection.request(method, f"{path}?{query}", body, dict(headers))
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def work(self, **state):
        body = json.dumps({"screen": "answer", "request": "serials", **state})
        reply = self.send("/work", "POST", body, {"Content-Type": "application/json"})
        return json.loads(reply.text.splitlines()[-1])

    def holding(self, content):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return [path for path in files if content in path.read_bytes()]

    def workers(self):
        if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
            pytest.skip("this system does not list the children of a process")
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        children = [int(each) for path in lists for each in path.read_text().split()]
        return [pid for pid in children if "spawn_main" in Path(f"/proc/{pid}/cmdline").read_text()]


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def serving(*arguments, **variables):
        folder = tmp_path_factory.mktemp("server")
        command = [sys.executable, "-m", "headcount", "ui", *map(str, arguments)]
        environment = {**os.environ, "TMPDIR": str(folder), **variables}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
            try:
                yield Server(child, folder)
            finally:
                child.terminate()

    return serving


@pytest.fixture(scope="package")
def server(serving):
    with serving("--no-browser") as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=path, args=QUIET)
        yield chromium.new_context(permissions=["clipboard-read", "clipboard-write"])
        chromium.close()


@pytest.fixture
def page(browser, server):
    """A tab on the Start screen, which must log no error and ask no other site for anything."""
    tab, faults = browser.new_page(), []
    own = f"http://127.0.0.1:{server.port}/", "data:", "blob:"
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    tab.goto(server.address)
    yield tab
    tab.close()
    assert faults == []
