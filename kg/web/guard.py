"""Who may ask, and how much. Every request passes here before any of it is read."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 4_000_000
MAX_ADDRESS = 32_000
HEALTH, OPENAPI, DOCS = "/health", "/api/openapi.json", "/api/docs"

_TOO_LARGE = f"A request may have {MAX_BODY:,} bytes at most. Send it in parts."
_HEADERS = {
    # Trusted Types make the browser refuse any text that a script would turn into markup.
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; object-src 'none'; require-trusted-types-for 'script'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Access:
    """The serve password, and the host names to answer to beside localhost and IP addresses."""

    password: str = field(repr=False)
    hosts: Collection[str] = ()
    key: str = field(default_factory=lambda: secrets.token_urlsafe(18), repr=False)
    """Stands for the password in browsers and in the printed address, until the server stops."""

    def admits(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        given = token.strip().encode("latin-1")  # the bytes that were sent
        return scheme.lower() == "bearer" and any(
            secrets.compare_digest(given, secret.encode()) for secret in (self.password, self.key)
        )

    def answers_to(self, host: str) -> bool:
        """Another site can point its own name here, but not an address. A container's outer port is any."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", *map(str.lower, self.hosts)) or bool(ip_address(name))
        except ValueError:
            return False


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if refusal := self._refusal(scope):
            status, reason = refusal
            app = JSONResponse(
                {"detail": reason}, status, {"www-authenticate": "Bearer"} if status == 401 else {}
            )
        await app(scope, counted, protected)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers, path = Headers(scope=scope), scope["path"]
        host, length = headers.get("host", ""), headers.get("content-length", "")
        if path != HEALTH and not self._access.answers_to(host):
            return (
                403,
                "This server does not answer to that host name. `kg serve --allow-host NAME` adds one.",
            )
        if "origin" in headers and headers["origin"].lower().partition("://")[2] != host.lower():
            return 403, "Another site's page may not use this server."
        if len(path) + len(scope["query_string"]) > MAX_ADDRESS:
            return 414, f"An address may have {MAX_ADDRESS:,} characters at most."
        if length.isdecimal() and int(length) > MAX_BODY:
            return 413, _TOO_LARGE
        public = path in ("/", HEALTH, OPENAPI, DOCS) or path.startswith("/static/")
        if not public and not self._access.admits(headers.get("authorization", "")):
            return 401, "Send the password of `kg serve` in the header `Authorization: Bearer PASSWORD`."
        return None
