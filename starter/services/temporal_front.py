"""The door to the embedded Temporal's UI, and the codec endpoint that opens and seals payloads.

It answers only the owner, who shows the home's token. It runs beside Temporal for as long as that
does, so it is built on the standard library, which takes little memory and time to load.

    python -m starter.services.temporal_front HOME PORT UI_ADDRESS
"""

import base64
import hmac
import json
import sys
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from http.cookies import CookieError, SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from masthead.sealing import Key, Parcel, for_workflow

CODEC_PATH = "/codec"
_HOSTS = ("127.0.0.1", "localhost", "::1")
_LARGEST_BODY = 2**24  # Temporal takes no message over 4 MB.
_LONGEST_POLL_SECONDS = 90
_NOT_PASSED_ON = {"connection", "transfer-encoding", "content-length", "date", "server"}


class Front(ThreadingHTTPServer):
    request_queue_size = 128  # The UI asks for about a hundred files at once.

    def __init__(self, port: int, key: Key, ui_address: str) -> None:
        super().__init__(("127.0.0.1", port), _Request)
        self.key = key
        self.ui_address = ui_address
        self.cookie = f"masthead-histories-{port}"  # Browsers share cookies among a host's ports.

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Request(BaseHTTPRequestHandler):
    server: Front
    timeout = _LONGEST_POLL_SECONDS

    def _answer(self) -> None:
        address = urlsplit(self.path)
        length = self.headers.get("Content-Length", "0")
        if not self._comes_from_here():
            self._say(HTTPStatus.FORBIDDEN, "Other sites and host names are not served.")
        elif self._is_token(parse_qs(address.query).get("token", [""])[0]):
            cookie = f"{self.server.cookie}={self.server.key.token}; Path=/; HttpOnly; SameSite=Lax"
            self._send(HTTPStatus.SEE_OTHER, [("Set-Cookie", cookie), ("Location", "/")], b"")
        elif not self._is_owner():
            self._say(HTTPStatus.UNAUTHORIZED, "Open the link that `masthead ui` prints, once.")
        elif not length.isdecimal() or int(length) > _LARGEST_BODY:
            self._say(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The request is too large.")
        elif address.path.startswith(f"{CODEC_PATH}/"):
            self._convert(address.path, self.rfile.read(int(length)))
        else:
            self._pass_on(self.rfile.read(int(length)))

    do_GET = do_POST = do_PUT = do_DELETE = do_OPTIONS = _answer

    def _comes_from_here(self) -> bool:
        own = f"http://{self.headers.get('Host', '')}"
        return urlsplit(own).hostname in _HOSTS and self.headers.get("Origin", own) == own

    def _is_owner(self) -> bool:
        if self._is_token(self.headers.get("Authorization", "").removeprefix("Bearer ")):
            return True
        try:
            cookie = SimpleCookie(self.headers.get("Cookie", "")).get(self.server.cookie)
        except CookieError:
            return False
        return cookie is not None and self._is_token(cookie.value)

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), self.server.key.token.encode())

    def _convert(self, path: str, body: bytes) -> None:
        """Temporal's clients do not say which workflow a payload is for, so the path has to."""
        workflow_id, _, action = path.removeprefix(f"{CODEC_PATH}/").rpartition("/")
        if action != "decode" and not (action == "encode" and workflow_id):
            self._say(HTTPStatus.NOT_FOUND, "To send anything, see `masthead client --help`.")
            return
        try:
            parcels = [_parcel(each) for each in json.loads(body).get("payloads", [])]
        except (ValueError, AttributeError, TypeError):
            self._say(HTTPStatus.BAD_REQUEST, "The body must be Temporal's payloads, in JSON.")
            return
        key = self.server.key
        if action == "encode":
            parcels = [key.seal(each, for_workflow(workflow_id), "client") for each in parcels]
        else:
            parcels = [opened.content if (opened := key.open(p)) else p for p in parcels]
        reply = json.dumps({"payloads": [_as_json(each) for each in parcels]})
        self._send(HTTPStatus.OK, [("Content-Type", "application/json")], reply.encode())

    def _pass_on(self, body: bytes) -> None:
        headers = {name: value for name, value in self.headers.items() if _is_passed_on(name)}
        try:
            with closing(HTTPConnection(self.server.ui_address, timeout=self.timeout)) as ui:
                ui.request(self.command, self.path, body or None, headers)
                reply = ui.getresponse()
                content = reply.read()
        except (OSError, HTTPException):
            self._say(HTTPStatus.BAD_GATEWAY, "Temporal does not answer. Run `masthead up`.")
        else:
            self._send(
                reply.status, [h for h in reply.getheaders() if _is_passed_on(h[0])], content
            )

    def _say(self, status: int, text: str) -> None:
        self._send(status, [("Content-Type", "text/plain; charset=utf-8")], f"{text}\n".encode())

    def _send(self, status: int, headers: list[tuple[str, str]], body: bytes) -> None:
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", str(len(body)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged, since an address may hold the token."""


def _is_passed_on(header: str) -> bool:
    return header.lower() not in _NOT_PASSED_ON


def _parcel(payload: dict[str, Any]) -> Parcel:
    metadata = {name: base64.b64decode(v) for name, v in payload.get("metadata", {}).items()}
    return Parcel(metadata, base64.b64decode(payload.get("data") or ""))


def _as_json(parcel: Parcel) -> dict[str, Any]:
    metadata = {name: base64.b64encode(v).decode() for name, v in parcel.metadata.items()}
    return {"metadata": metadata, "data": base64.b64encode(parcel.data).decode()}


if __name__ == "__main__":
    home, port, ui_address = sys.argv[1:]
    Front(int(port), Key.of(Path(home)), ui_address).serve_forever()
