"""Refuses requests that lack the token, and those that another site makes the browser send."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from starter.web.failures import failure
from starter.web.sign_outs import COOKIE_LIFETIME, SignOuts

HOSTS_SETTING = "MASTHEAD_SERVE_HOSTS"
URL_SETTING = "MASTHEAD_SERVE_URL"
# These paths serve the app's own files and no data. All others need the token.
OPEN_PATHS = frozenset({"/", "/docs", "/openapi.json", "/healthz"})
OPEN_FOLDER = "/static/"
COOKIE_SECONDS = int(COOKIE_LIFETIME.total_seconds())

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
    own_url: str = ""  # Where a browser finds this server.
    sign_outs: SignOuts = field(default_factory=SignOuts)

    def accepts(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self.token.encode())

    def sign_in(self, request: HTTPConnection, response: Response) -> None:
        """The cookie is an id for this sign-in, the time at which it ends, and their signature."""
        sign_in = f"{secrets.token_hex(16)}.{int(time.time()) + COOKIE_SECONDS}"
        response.set_cookie(
            self._cookie_name,
            f"{sign_in}.{self._signature(sign_in)}",
            max_age=COOKIE_SECONDS,
            httponly=True,
            samesite="strict",
            secure=request.url.scheme == "https",
        )

    def sign_out(self, request: HTTPConnection, response: Response) -> None:
        if sign_in := self._sign_in_of(request):
            self.sign_outs.add(sign_in)
        response.delete_cookie(self._cookie_name)

    def url_for_links(self, request: HTTPConnection) -> str:
        """A program in a container calls us by a name that its user's browser cannot look up."""
        name = _name_in(f"//{request.headers.get('host', '').lower()}")
        is_public = self._is_ours(name) and not name.endswith(".docker.internal")
        return str(request.base_url) if is_public or not self.own_url else self.own_url

    def refusal(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not (self._is_ours(_name_in(f"//{host}")) or self._is_trusted_program(request)):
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
    def _cookie_name(self) -> str:
        """It differs with the token, since browsers share cookies among all the ports of a host."""
        return f"masthead-{self._signature('name')[:8]}"

    def _signature(self, text: str) -> str:
        return hmac.new(self.token.encode(), text.encode(), hashlib.sha256).hexdigest()

    def _sign_in_of(self, request: HTTPConnection) -> str | None:
        """The id in the request's cookie, if we made that cookie and it is still good."""
        signed, _, signature = request.cookies.get(self._cookie_name, "").rpartition(".")
        sign_in, _, ends = signed.partition(".")
        if not ends or not hmac.compare_digest(
            signature.encode(), self._signature(signed).encode()
        ):
            return None
        return sign_in if int(ends) > time.time() and sign_in not in self.sign_outs else None

    def _is_trusted_program(self, request: HTTPConnection) -> bool:
        """Host names are checked to stop web pages, so a program with the token needs no check."""
        is_browser = "origin" in request.headers or "sec-fetch-site" in request.headers
        return not is_browser and self.accepts(_bearer_token(request) or "")

    def _is_ours(self, name: str) -> bool:
        """Names must be listed, because another site can point its own name at this machine."""
        try:
            return ip_address(name).is_loopback or name in self.hosts or "0.0.0.0" in self.hosts
        except ValueError:
            return name == "localhost" or name in self.hosts

    def _from_another_site(self, request: HTTPConnection, host: str) -> bool:
        # A SameSite cookie is also sent from other ports of this host. These headers show that.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return True
        origin = request.headers.get("origin")
        return origin is not None and origin.lower().partition("://")[2] != host

    def _has_token(self, request: HTTPConnection) -> bool:
        given = _bearer_token(request)
        return bool(self._sign_in_of(request)) if given is None else self.accepts(given)


class Guard:
    """Refuses a request before its body is read, and adds security headers to every response."""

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


def _bearer_token(request: HTTPConnection) -> str | None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


def _name_in(address: str) -> str:
    try:
        return urlsplit(address).hostname or ""
    except ValueError:
        return ""
