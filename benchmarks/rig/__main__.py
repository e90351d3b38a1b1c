"""One loopback server that stands in for the web, a search API and a model API."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from aiohttp import web

from benchmarks.rig import chat, embeddings, pages, search
from benchmarks.rig.corpus import Corpus
from benchmarks.rig.faults import Faults
from benchmarks.rig.gate import RIG, Rig, gate
from benchmarks.rig.responders import load_responder, placeholder


async def get_ledger(request: web.Request) -> web.Response:
    return web.json_response(request.app[RIG].ledger.report())


async def post_reset(request: web.Request) -> web.Response:
    request.app[RIG].reset()
    return web.json_response({"ok": True})


async def post_faults(request: web.Request) -> web.Response:
    try:
        request.app[RIG].faults = Faults.parse(await request.json())
    except (TypeError, ValueError) as error:
        return web.json_response({"error": str(error)}, status=400)
    return web.json_response({"ok": True})


def build(rig: Rig) -> web.Application:
    app = web.Application(middlewares=[gate], client_max_size=64 * 2**20)
    app[RIG] = rig
    # A route's name is its kind in the ledger. Unnamed routes are not recorded.
    app.router.add_post("/v1/chat/completions", chat.complete, name="chat")
    app.router.add_post("/v1/embeddings", embeddings.embed, name="embedding")
    app.router.add_get("/v1/models", chat.models, name="models")
    app.router.add_post("/search", search.tavily_search, name="search")
    app.router.add_get("/search", search.searxng_search, name="search")
    app.router.add_post("/extract", search.tavily_extract, name="extract")
    app.router.add_get("/web/{host}/{id}", pages.page, name="page")
    app.router.add_get("/robots.txt", pages.robots, name="robots")
    app.router.add_get("/_ledger", get_ledger)
    app.router.add_post("/_reset", post_reset)
    app.router.add_post("/_faults", post_faults)
    return app


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rig", description=__doc__)
    parser.add_argument(
        "--docs",
        nargs="+",
        type=Path,
        required=True,
        metavar="FILE",
        help="gzip JSONL files with id, url, title and text",
    )
    parser.add_argument("--port", type=int, default=8765)
    parser.add_argument("--time-scale", type=float, default=1.0, help="multiplies every latency")
    parser.add_argument("--faults", default="{}", metavar="JSON", help="as POST /_faults takes it")
    content = parser.add_mutually_exclusive_group()
    content.add_argument("--responder", metavar="FILE.py:FUNC", help="writes the chat replies")
    content.add_argument("--upstream", metavar="URL", help="base URL of a real chat server")
    args = parser.parse_args()
    try:
        rig = Rig(
            corpus=Corpus.load(args.docs),
            origin=f"http://127.0.0.1:{args.port}",
            time_scale=args.time_scale,
            responder=load_responder(args.responder) if args.responder else placeholder,
            upstream=args.upstream,
            faults=Faults.parse(json.loads(args.faults)),
        )
    except (OSError, TypeError, ValueError) as error:
        parser.error(str(error))
    web.run_app(
        build(rig),
        host="127.0.0.1",
        port=args.port,
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=1,
        backlog=1024,
    )


if __name__ == "__main__":
    main()
