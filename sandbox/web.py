"""Requests, replies and the decoding of parameters."""

import json
import re
from dataclasses import dataclass, field
from email.message import Message
from email.parser import BytesParser
from typing import Any
from urllib.parse import parse_qsl

from sandbox.errors import Refusal, bad_parameter
from sandbox.model import User
from sandbox.objects import as_bytes


@dataclass(eq=False)
class Request:
    """Also an entry of the request log. `status` is 0 for as long as no reply was sent."""

    method: str
    path: str
    raw_path: str = field(repr=False)
    query: str = field(repr=False)
    headers: Message = field(repr=False)
    params: dict[str, Any] = field(default_factory=dict)
    user: User | None = None
    status: int = 0


@dataclass
class Reply:
    status: int
    body: bytes
    headers: dict[str, str]

    @classmethod
    def json(cls, value: object, status: int = 200) -> "Reply":
        return cls(status, json.dumps(value).encode(), {"Content-Type": "application/json"})

    @classmethod
    def raw(cls, content: str | bytes, content_type: str = "text/plain", status: int = 200) -> "Reply":
        return cls(status, as_bytes(content), {"Content-Type": content_type})

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Reply":
        return cls.json(refusal.body, refusal.status)


def decode_params(query: str, content_type: str, body: bytes) -> dict[str, Any]:
    pairs = parse_qsl(query, keep_blank_values=True)
    document: Any = {}
    if body and "json" in content_type:
        try:
            document = json.loads(body)
        except (ValueError, RecursionError):
            document = None
        if not isinstance(document, dict):
            raise bad_parameter("the body is not a JSON object")
    elif content_type.startswith("multipart/form-data"):
        pairs += _multipart(content_type, body)
    else:
        pairs += parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return {**_nest(pairs), **document}


def _multipart(content_type: str, body: bytes) -> list[tuple[str, str]]:
    form = BytesParser().parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    parts = (
        (p.get_param("name", header="content-disposition"), p.get_payload(decode=True)) for p in form.walk()
    )
    return [(str(name), value.decode(errors="replace")) for name, value in parts if isinstance(value, bytes)]


def _nest(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    """`a[]=1` makes a list, `a[k]=1` a mapping and `a[][k]=1` a list of mappings, as in Rack."""
    params: dict[str, Any] = {}
    for key, value in pairs:
        match = re.fullmatch(r"([^\[]+)(\[\])?(?:\[([^\]]+)\])?", key)
        name, is_list, inner = match.groups() if match else (key, None, None)
        if not (is_list or inner):
            params[name] = value
            continue
        holder = params.setdefault(name, [] if is_list else {})
        if not isinstance(holder, list if is_list else dict):
            raise bad_parameter(f"{name} is invalid")
        if isinstance(holder, dict):
            holder[inner] = value
        elif inner and holder and isinstance(holder[-1], dict) and inner not in holder[-1]:
            holder[-1][inner] = value
        else:
            holder.append({inner: value} if inner else value)
    return params
