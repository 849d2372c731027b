"""A small web shop, and the server on loopback to which its commits are deployed."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from sandbox import Project

WEB_PATH = "shop/web.py"
WEB = """\
PRICES = {"tea": 250, "mug": 900}
PAGES = {
    "/": lambda: "Welcome",
    "/price": lambda: f"{PRICES['tea']} cents",
}


def application(request, respond):
    try:
        status, text = "200 OK", PAGES[request["PATH_INFO"]]()
    except KeyError as missing:
        status, text = "500 Internal Server Error", f"KeyError: {missing}"
    respond(status, [("Content-Type", "text/plain")])
    return [text.encode()]
"""
BROKEN_WEB = WEB.replace('"tea"', '"green tea"')
REPAIRED_WEB = BROKEN_WEB.replace("'tea'", "'green tea'")


def with_page(web: str, name: str) -> str:
    return web.replace("PAGES = {\n", f'PAGES = {{\n    "/{name}": lambda: "Your {name}",\n')


class Site:
    """Runs the project's own `shop/web.py`, and tells its commit at `/version`."""

    def __init__(self) -> None:
        self.url = ""
        self.commit = ""
        self._application: WSGIApplication | None = None

    @property
    def live_section(self) -> dict[str, Any]:
        checks = ["/", {"url": "/price", "contains": "250 cents"}]
        return {"url": self.url, "commit": "/version", "checks": checks, "retries": 1, "backoff_seconds": 0}

    def deploy(self, project: Project) -> None:
        commit = project.head()
        with TemporaryDirectory() as folder:
            project.export(commit, folder)
            self._application = run_path(str(Path(folder, WEB_PATH)))["application"]
        self.commit = commit

    def __call__(self, request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if self._application and request["PATH_INFO"] != "/version":
            return self._application(request, respond)
        respond("200 OK", [("Content-Type", "text/plain")])
        return [self.commit.encode()]


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def open_site() -> Iterator[Site]:
    site = Site()
    with make_server("127.0.0.1", 0, site, handler_class=_Quiet) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
