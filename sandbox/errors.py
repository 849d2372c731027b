"""GitLab's ways of saying no."""

from http import HTTPStatus


class Refusal(Exception):
    """An error reply over HTTP, and an exception for an actor."""

    def __init__(self, status: int, message: object = None, *, key: str = "message", **more: object) -> None:
        self.status = status
        self.message = f"{status} {HTTPStatus(status).phrase}" if message is None else message
        self.body = {key: self.message, **more}
        super().__init__(self.message)


def not_found(what: str = "") -> Refusal:
    return Refusal(404, f"404 {what} Not Found" if what else "404 Not found")


def forbidden(reason: str = "") -> Refusal:
    return Refusal(403, f"403 Forbidden - {reason}" if reason else None)


def bad_parameter(problem: str) -> Refusal:
    return Refusal(400, problem, key="error")


def invalid(field: str, problem: str) -> Refusal:
    return Refusal(400, {field: [problem]})
