"""One account's calls to a GitLab server. It shares no code with the product or the sandbox."""

import time

import requests


class Account:
    def __init__(self, url, project, token):
        self.url, self.token = url, token
        self._root = f"/projects/{requests.utils.quote(project, safe='')}"
        self._session = requests.Session()
        self._session.headers["PRIVATE-TOKEN"] = token

    def __repr__(self):
        return f"<Account on {self.url}>"

    def close(self):
        self._session.close()

    def send(self, method, path, **fields):
        """A path that does not start with a slash is below the project."""
        path = path if path.startswith("/") else f"{self._root}/{path}".rstrip("/")
        carried = {"params" if method == "GET" else "json": fields}
        for _ in range(5):
            reply = self._session.request(
                method, f"{self.url}/api/v4{path}", timeout=60, allow_redirects=False, **carried
            )
            if reply.status_code != 429:
                break
            asked = reply.headers.get("Retry-After", "")
            time.sleep(min(int(asked), 120) if asked.isdecimal() else 20)
        return reply

    def call(self, method, path, **fields):
        reply = self.send(method, path, **fields)
        assert reply.status_code < 300, f"{method} {path} gave {reply.status_code}: {reply.text[:300]}"
        return reply

    def get(self, path, **query):
        return self.call("GET", path, **query).json()

    def post(self, path, **body):
        return self.call("POST", path, **body).json()

    def put(self, path, **body):
        return self.call("PUT", path, **body).json()

    def every(self, path, **query):
        items, page = [], "1"
        while page:
            reply = self.call("GET", path, **{"per_page": 100, **query, "page": page})
            items, page = items + reply.json(), reply.headers.get("X-Next-Page")
        return items
