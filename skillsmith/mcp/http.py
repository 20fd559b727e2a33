"""Serving over streamable HTTP: on loopback, to clients that have the token, and never to a web page."""

from __future__ import annotations

import hmac
import os
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from skillsmith.findings import Finding, Unusable

HOST = "127.0.0.1"


def serve(server: Server[Any], port: int, token: str, announce: Callable[[str], None]) -> None:
    """Port 0 takes any that is free. `announce` gets the URL as soon as it takes connections."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        message = f"cannot listen on port {port}: {os.strerror(error.errno or 0)}"
        raise Unusable(Finding("mcp/port", message, hint="pick another; --http 0 takes a free one")) from None
    # Given a loopback host, the SDK refuses a request whose Host or Origin is anything else.
    app = _requiring(token, server.streamable_http_app(host=HOST))
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=3)
    with listener:
        announce(f"http://{HOST}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([listener])


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse(
        "Send the server's token, as `Authorization: Bearer TOKEN`.\n", 401, {"WWW-Authenticate": "Bearer"}
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        admitted = scope["type"] == "lifespan" or _bears(Headers(scope=scope), token)
        await (app if admitted else refusal)(scope, receive, send)

    return guarded


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())
