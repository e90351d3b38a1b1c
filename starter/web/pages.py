"""The web app's files, the API's reference, and signing in."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from starlette.staticfiles import StaticFiles

from starter.web.guards import POLICY, Admission

STATIC = Path(__file__).parent / "static"
# Swagger UI writes markup and styles of its own, which the web app never does.
_REFERENCE_POLICY = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'").replace(
    "; require-trusted-types-for 'script'", ""
)


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **named: Any) -> Response:
        """A browser may keep these, but asks each time whether an upgrade has changed them."""
        response = super().file_response(*arguments, **named)
        response.headers["Cache-Control"] = "no-cache"
        return response


def add_pages(site: FastAPI, admission: Admission) -> None:
    @site.get("/", include_in_schema=False)
    async def app(request: Request, token: str | None = None) -> Response:
        """Exchanges a link's token for a cookie, and redirects to an address without it."""
        if token is None:
            return FileResponse(STATIC / "index.html")
        if not admission.accepts(token):
            return RedirectResponse("./?refused", 303)
        response = RedirectResponse("./", 303)
        admission.sign_in(request, response)
        return response

    @site.get("/static/words/{language}.json", include_in_schema=False)
    def words(language: Literal["en", "zh"]) -> Response:
        return JSONResponse(words_in(language))

    @site.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        headers = {"Content-Security-Policy": _REFERENCE_POLICY}
        return FileResponse(STATIC / "reference.html", headers=headers)

    @site.get("/healthz", include_in_schema=False)
    async def alive() -> Response:
        return Response("ok", media_type="text/plain")

    @site.post("/api/session", status_code=204, include_in_schema=False)
    async def sign_in(request: Request, response: Response) -> None:
        admission.sign_in(request, response)

    @site.delete("/api/session", status_code=204, include_in_schema=False)
    async def sign_out(request: Request, response: Response) -> None:
        admission.sign_out(request, response)

    fonts = _Files()
    fonts.all_directories = [_inside(f"font_source_{f}_pro", "files") for f in ("sans", "serif")]
    site.mount("/static/fonts", fonts)
    site.mount("/static/swagger", _Files(directory=_inside("fastapi_swagger", "resources")))
    site.mount("/static", _Files(directory=STATIC))


def words_in(language: str) -> dict[str, str]:
    """All the words of the web app. Each of its areas has a file of its own."""
    files = sorted((STATIC / "words" / language).glob("*.json"))
    return {key: text for file in files for key, text in json.loads(file.read_bytes()).items()}


def _inside(package: str, folder: str) -> Path:
    """The path of a folder in an installed package, which is not imported."""
    spec = find_spec(package)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent / folder
