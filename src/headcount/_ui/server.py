"""The web server, which answers only this computer, and only the holder of its token."""

import json
import logging
import secrets
import shutil
import signal
import socket
import tempfile
import threading
import time
import webbrowser
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import waitress
from flask import Flask, Response, abort, redirect, request

from headcount._core.errors import InputError
from headcount._lesson.problems import PROBLEMS
from headcount._ui import screens
from headcount._ui.workers import Workers

MOST_BYTES, MOST_SECONDS = 200_000_000, 300
_OPENED = "opened"  # The key of the file that the command named.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(file: str | None, port: int, browser: bool) -> None:
    """Serve the page until a signal ends it, starting with `file`. Port 0 is any free one."""
    opened = None if file is None else Path(file).expanduser()
    if opened and not opened.is_file():
        raise InputError(f"There is no file {file!r}. Check the name and the folder.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError):
        raise InputError(f"Port {port} is not free. Leave out --port, or give another.") from None
    signals: list[int] = []  # They are only noted, so that none breaks into the start or the end.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & {*vars(signal)}:
        signal.signal(getattr(signal, name), lambda number, _: signals.append(number))
    logging.getLogger("waitress").setLevel(logging.ERROR)
    port, token, ticket = listener.getsockname()[1], *(secrets.token_hex(24) for _ in range(2))
    with (
        tempfile.TemporaryDirectory(prefix="headcount-") as folder,
        closing(Workers(Path(folder), screens.warm_up, MOST_SECONDS)) as workers,
    ):
        app = _application(workers, Path(folder), opened)
        _guard(app, port, token, [ticket])
        run = partial(waitress.serve, app, sockets=[listener], max_request_body_size=MOST_BYTES)
        threading.Thread(target=run, kwargs={"threads": 32}, daemon=True).start()
        address = f"http://127.0.0.1:{port}/?token="
        print(f"Headcount is at {address}{token}\nPress Ctrl-C to stop it.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address + ticket], daemon=True).start()
        while not signals:
            time.sleep(0.1)


def _guard(app: Flask, port: int, token: str, tickets: list[str]) -> None:
    """Refuse other sites, and anyone without the token.

    Other users can read a browser's command line, so it is given a ticket that is good only once.
    """
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def check() -> Any:
        host, given = request.headers.get("Host"), request.args.get("token", "")
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            abort(403, "This page answers no other site.")
        if any(secrets.compare_digest(given.encode(), each.encode()) for each in tickets):
            tickets.clear()
            return redirect(f"/?token={token}")
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the whole address that headcount ui printed.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _application(workers: Workers, folder: Path, opened: Path | None) -> Flask:
    """Return the routes. A request knows a file only by its key, and never by a path."""
    app, files = Flask(__name__), {_OPENED: opened} if opened else {}

    @app.get("/")
    def page() -> str:
        file = {"key": _OPENED, "name": opened.name} if opened else None
        settings, token = {"file": file, "limit": MOST_BYTES}, request.args["token"]
        return screens.render("page", token=token, settings=settings, problems=PROBLEMS)

    @app.post("/files")
    def upload() -> dict[str, str]:
        key = secrets.token_hex(16)
        files[key] = folder / key
        with files[key].open("wb") as file:
            shutil.copyfileobj(request.stream, file)
        return {"key": key}

    @app.delete("/files/<key>")
    def delete(key: str) -> dict[str, str]:
        if key != _OPENED and (path := files.pop(key, None)):
            path.unlink()
        return {}

    @app.post("/work")
    def work() -> Response:
        state = dict(request.get_json(force=True))
        job = partial(screens.respond, state, files.get(str(state.get("key"))))
        lines = (json.dumps(message) + "\n" for message in workers.run(job))
        return Response(lines, mimetype="application/x-ndjson")

    return app
