import http.client
import json
import os
import re
import signal
import socket
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from headcount._ui.server import MOST_BYTES
from headcount._ui.workers import Workers

pytestmark = pytest.mark.xdist_group("ui")
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
ROUTES = [
    *(("/", "GET"), ("/static/page.js", "GET"), ("/work", "POST")),
    *(("/files", "POST"), ("/files/opened", "DELETE")),
]


@linux
def test_it_listens_on_the_loopback_address_alone(server):
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
    rows = [
        line.split() for path in tables if path.exists() for line in path.read_text().splitlines()
    ]
    listening = [
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")
    ]
    assert listening == [f"0100007F:{server.port:04X}"]


@pytest.mark.parametrize(("path", "method"), ROUTES)
def test_every_route_needs_the_token_and_refuses_other_sites(server, path, method):
    for query in ("", "token=", "token=%C3%A9", server.query[:-1]):
        assert server.send(path, method, query=query).status == 403
    for headers in (
        {"Host": f"site.invalid:{server.port}"},
        {"Origin": "http://site.invalid"},
        {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        {"Origin": "null"},
    ):
        assert server.send(path, method, headers=headers).status == 403


def test_the_policy_allows_nothing_inline_or_from_elsewhere(server):
    response = server.send()
    policy = dict(
        each.split(" ", 1) for each in response.headers["Content-Security-Policy"].split("; ")
    )
    assert response.status == 200
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "data:"}
    assert policy["script-src"] == "'self'"
    assert "Set-Cookie" not in response.headers


def test_no_request_can_name_a_file(server, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("serial\n770001\n770333\n770999\n")
    states = [
        {"text": str(private)},
        {"text": str(tmp_path / "*.csv")},
        {"text": private.as_uri()},
        {"text": f"{private}\n{private}"},
        {"key": str(private), "name": str(private)},
        {"text": "30 60 90", "options": {"prior": [f"fit:{private}"]}},
    ]
    for request in ("serials", "rate", "recapture", "removal", "repeats", "proportion", "plan"):
        for state in states:
            reply = json.dumps(server.work(request=request, **state))
            assert not re.search("770,?[039]", reply), (request, state)
    assert "error" in server.work(**states[-1])
    assert "error" in server.work(text="30 60 90", download=["output", f"{tmp_path}/out.csv"])
    server.work(text="30 60 90", options={"output": [str(tmp_path / "out.csv")]})
    server.send(f"/files/{str(private).replace('/', '%2F')}", "DELETE")
    assert server.send("/static/../server.py").status == 404
    assert list(tmp_path.iterdir()) == [private]


def test_too_much_is_refused_before_it_is_read(server):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=10)) as connection:
        connection.request("POST", f"/files?{server.query}", headers={"Content-Length": MOST_BYTES})
        assert connection.getresponse().status == 413


def test_work_beyond_the_time_limit_is_ended_and_the_next_job_is_done(tmp_path):
    with closing(Workers(tmp_path, dict, most_seconds=1)) as workers:
        *_, first = workers.run(os.getpid)
        *stages, last = workers.run(partial(time.sleep, 60))
        assert stages[-1]["stage"].startswith("Working")
        assert "more than 1 s" in last["error"]
        assert list(workers.run(os.getpid))[-1] != first


@linux
def test_memory_stays_flat_over_a_thousand_requests(server):
    def megabytes_after(requests):
        for hits in requests:
            assert "html" in server.work(request="proportion", text=f"{hits} 2000")
        sizes = (Path(f"/proc/{pid}/statm") for pid in [server.process.pid, *server.workers()])
        return {path: int(path.read_text().split()[1]) * 4096 / 1e6 for path in sizes}

    before, after = megabytes_after(range(10, 30)), megabytes_after(range(30, 1030))
    assert after.keys() <= before.keys()
    assert sum(after[path] - before[path] for path in after) < 15


@pytest.mark.skipif(os.name != "posix", reason="the browser is a shell script")
def test_the_browser_gets_a_ticket_for_one_use_and_exit_leaves_nothing(serving, tmp_path):
    opener, note = tmp_path / "opener", tmp_path / "address"
    opener.write_text(f'#!/bin/sh\necho "$1" > {note}.new && mv {note}.new {note}\n')
    opener.chmod(0o700)
    with serving(BROWSER=str(opener)) as server:
        for _ in range(300):
            time.sleep(0 if note.exists() else 0.1)
        ticket = urlsplit(note.read_text().strip()).query
        assert ticket != server.query
        assert server.send(query=ticket).headers["Location"] == f"/?{server.query}"
        assert server.send(query=ticket).status == 403

        server.send("/files", "POST", b"serial\n770001\n")
        assert server.holding(b"770001")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert list(server.folder.iterdir()) == []


@linux
def test_ctrl_c_as_the_workers_start_shows_no_traceback(serving, capfd):
    with serving("--no-browser") as server:
        while not (workers := server.workers()):
            time.sleep(0.001)
        for _ in range(100):  # From before Python starts in it, until it is importing.
            os.kill(workers[0], signal.SIGINT)
            time.sleep(0.005)
        assert workers[0] in server.workers()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
    assert capfd.readouterr().err == ""


def test_a_missing_file_or_a_busy_port_is_a_clear_error(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        taken = run("ui", "--no-browser", "--port", busy.getsockname()[1])
    missing = run("ui", tmp_path / "none.csv", "--no-browser")
    assert (taken.exit_code, missing.exit_code) == (2, 2)
    assert "is not free" in taken.stderr
    assert "There is no file" in missing.stderr
