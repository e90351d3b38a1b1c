"""Each guard, on the real site. A request that is refused reaches no server, so none is started."""

import httpx
import pytest

from masthead.errors import InputError
from starter.app.session import Session
from starter.web import limits, serving, tokens
from starter.web.guards import OPEN_PATHS, Admission
from starter.web.site import create_site

TOKEN = "open-sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
ORIGIN = "http://127.0.0.1:8400"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    session = Session(tmp_path_factory.mktemp("site"), {})
    return create_site(session, Admission(TOKEN, frozenset({"reports.example"})))


@pytest.fixture
async def client(site):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(site), base_url=ORIGIN) as client:
        yield client


async def test_no_route_answers_without_the_token(client):
    paths = (await client.get("/openapi.json")).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) > 25
    assert not OPEN_PATHS & paths.keys()
    for method, path in [*routes, ("post", "/mcp"), ("post", "/api/session"), ("get", "/later")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            refusal = await client.request(method, path, headers=headers)
            assert (refusal.status_code, refusal.json()["error"]["code"]) == (401, "no_token"), path
    assert (await client.get("/api/runs", params={"token": TOKEN})).status_code == 401


async def test_the_link_gives_a_cookie_that_is_not_the_token(client):
    assert "set-cookie" not in (await client.get("/", params={"token": "wrong"})).headers

    answer = await client.get("/", params={"token": TOKEN})
    cookie = answer.headers["set-cookie"]
    assert (answer.status_code, answer.headers["location"]) == (303, "./")
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert TOKEN not in cookie
    assert (await client.delete("/api/session")).status_code == 204
    assert (await client.delete("/api/session")).status_code == 401


async def test_signing_out_ends_a_copy_of_that_cookie_and_no_other(client):
    async def sign_in():
        answer = await client.post("/api/session", headers=BEARER)
        client.cookies.clear()
        return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}

    first, second = await sign_in(), await sign_in()
    assert (await client.delete("/api/session", headers=first)).status_code == 204
    assert (await client.post("/api/session", headers=first)).status_code == 401
    assert (await client.delete("/api/session", headers=second)).status_code == 204


@pytest.mark.parametrize("host", ["host.docker.internal:8400", "web:8400"])
async def test_a_program_with_the_token_may_call_the_server_by_any_name(client, host):
    assert (await client.get("/v1/models", headers=BEARER | {"Host": host})).status_code == 200
    assert (await client.get("/v1/models", headers={"Host": host})).status_code == 403
    wrong = {"Authorization": "Bearer wrong", "Host": host}
    assert (await client.get("/v1/models", headers=wrong)).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": ORIGIN, "Sec-Fetch-Site": "same-origin"}, 204),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 204),
        ({"Host": "[::1]:8400"}, 204),
        ({"Host": "Reports.Example", "Origin": "https://reports.example"}, 204),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example:8400", "Origin": "http://other.example:8400"}, 403),
        ({"Host": "127.0.0.1.other.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "[nonsense", "Sec-Fetch-Site": "same-origin"}, 403),
    ],
)
async def test_a_browser_on_another_site_is_refused_even_with_the_token(client, headers, status):
    answer = await client.post("/api/session", headers=BEARER | headers)
    assert answer.status_code == status
    assert "access-control-allow-origin" not in answer.headers


async def test_pages_allow_nothing_inline_or_from_elsewhere(client):
    policy = (await client.get("/")).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "require-trusted-types-for 'script'" in policy
    assert not any(word in policy for word in ("unsafe", "http", "*"))
    assert (await client.get("/static/%2e%2e/guards.py")).status_code == 404


async def test_an_oversized_body_is_refused_before_it_is_read(client):
    megabytes = []

    async def endless():
        while True:
            megabytes.append(1)
            yield b" " * limits.MEGABYTE

    for path, kind, size, limit in (
        ("/api/check", "application/json", limits.MAX_BODY_BYTES, "4 MB"),
        ("/api/check", "multipart/form-data; boundary=x", limits.MAX_BODY_BYTES, "4 MB"),
        ("/api/library", "multipart/form-data; boundary=x", limits.MAX_UPLOAD_BYTES, "250 MB"),
    ):
        headers = BEARER | {"Content-Type": kind, "Content-Length": str(size + 1)}
        refusal = await client.post(path, content=endless(), headers=headers)
        assert (refusal.status_code, megabytes) == (413, [])
        assert limit in refusal.json()["error"]["message"]

    for path in ("/api/runs", "/api/check"):
        undeclared = await client.post(path, content=endless(), headers=BEARER)
        assert (undeclared.status_code, len(megabytes)) == (413, 5)
        megabytes.clear()


@pytest.mark.parametrize("field", ["docs", "template", "task", "out", "model", "team", "tools"])
async def test_a_request_cannot_name_a_path_a_model_or_a_command(client, field):
    body = {"question": "Why?", field: "notes.txt"}
    refusal = await client.post("/api/runs", json=body, headers=BEARER)
    assert refusal.status_code == 400
    assert refusal.json()["error"]["message"].startswith(f"{field}: Extra inputs")


async def test_a_form_cannot_give_a_path_in_place_of_a_file(client):
    parts = {"request": (None, '{"question": "Why?"}'), "files": (None, "notes.txt")}
    refusal = await client.post("/api/runs", files=parts, headers=BEARER)
    assert "reads no path" in refusal.json()["error"]["message"]


def test_a_home_makes_its_token_once_and_keeps_it_private(tmp_path):
    home = {"MASTHEAD_HOME": str(tmp_path / "home")}
    made = tokens.token_for(home)
    assert len(made) >= 32
    assert tokens.token_for(home) == made
    assert [file.stat().st_mode & 0o777 for file in (tmp_path / "home").iterdir()] == [0o600]
    assert tokens.token_for(home | {"MASTHEAD_TOKEN": "mine"}) == "mine"


def test_a_port_that_is_taken_is_named():
    with serving.listen("127.0.0.1", 0) as first, pytest.raises(InputError, match="--port"):
        serving.listen(*first.getsockname())
