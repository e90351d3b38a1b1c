"""Keeps out whoever has no token, and other sites that would use the user's browser."""

import hashlib
import hmac
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from starter.web.failures import failure

HOSTS_SETTING = "MASTHEAD_SERVE_HOSTS"
# These hold the program and no data. Every other path needs the token, even one added later.
OPEN_PATHS = frozenset({"/", "/docs", "/openapi.json", "/healthz"})
OPEN_FOLDER = "/static/"
COOKIE_SECONDS = 30 * 24 * 3600

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Admission:
    """Who may come in, and by which names the server may be called."""

    token: str
    hosts: frozenset[str] = frozenset()

    def accepts(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self.token.encode())

    def sign_in(self, request: HTTPConnection, response: Response) -> None:
        response.set_cookie(
            *self._cookie,
            max_age=COOKIE_SECONDS,
            httponly=True,
            samesite="strict",
            secure=request.url.scheme == "https",
        )

    def sign_out(self, response: Response) -> None:
        response.delete_cookie(self._cookie[0])

    def refusal(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(_name_in(f"//{host}")):
            return failure(403, f"This server does not go by that name. Add it to {HOSTS_SETTING}.")
        path = request.scope["path"]
        if "\0" in path or b"%00" in request.scope["query_string"]:
            return failure(400, "The address holds a NUL character, which no name here can.")
        if path in OPEN_PATHS or path.startswith(OPEN_FOLDER):
            return None
        if self._from_another_site(request, host):
            return failure(403, "Requests from other sites are refused.")
        if not self._has_token(request):
            return failure(
                401,
                "The token is missing or wrong. Open the link that `masthead serve` printed, or "
                "send the header Authorization: Bearer TOKEN.",
            )
        return None

    @property
    def _cookie(self) -> tuple[str, str]:
        """Named after the token, since browsers share cookies among all the ports of a host."""
        name, value = (
            hmac.new(self.token.encode(), part, hashlib.sha256).hexdigest()
            for part in (b"name", b"value")
        )
        return f"masthead-{name[:8]}", value

    def _is_ours(self, name: str) -> bool:
        """Another site can point its own name at this machine, but cannot own an address."""
        try:
            return ip_address(name).is_loopback or name in self.hosts or "0.0.0.0" in self.hosts
        except ValueError:
            return name == "localhost" or name in self.hosts

    def _from_another_site(self, request: HTTPConnection, host: str) -> bool:
        # To SameSite, another port of this host is the same site. To these two it is not.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return True
        origin = request.headers.get("origin")
        return origin is not None and origin.lower().partition("://")[2] != host

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.accepts(given.strip())
        name, value = self._cookie
        return hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode())


class Guard:
    """Answers a stranger before any of the request's body is read."""

    def __init__(self, app: ASGIApp, admission: Admission) -> None:
        self._app = app
        self._admission = admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._admission.refusal(HTTPConnection(scope)) or self._app
        await answer(scope, receive, send_guarded)


def _name_in(address: str) -> str:
    try:
        return urlsplit(address).hostname or ""
    except ValueError:
        return ""
