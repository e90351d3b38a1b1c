"""The small web: each document as an HTML page with ordinary boilerplate."""

from __future__ import annotations

from html import escape

from aiohttp import web

from benchmarks.rig.corpus import Doc
from benchmarks.rig.gate import call_of

LATENCY = 0.4
_MENU = ("Home", "Topics", "Latest", "About us", "Contact", "Sign in")
_LEGAL = ("Privacy policy", "Terms of use", "Cookie settings", "Accessibility")


def _links(names: tuple[str, ...]) -> str:
    items = (f'<li><a href="/site/{n.lower().replace(" ", "-")}">{n}</a></li>' for n in names)
    return f"<ul>{''.join(items)}</ul>"


def render(doc: Doc, at_least: int = 0) -> str:
    title, host = escape(doc.title), escape(doc.host)
    article = "".join(f"<p>{escape(paragraph)}</p>\n" for paragraph in doc.paragraphs)
    article *= 1 + at_least // max(1, len(article.encode()))
    return f"""<!doctype html>
<html><head><meta charset="utf-8"><title>{title}</title>
<meta property="og:site_name" content="{host}">
<style>body {{ font-family: sans-serif; max-width: 50em; margin: auto }}</style>
<script>window.dataLayer = window.dataLayer || [];</script></head>
<body><header><a href="/">{host}</a><nav>{_links(_MENU)}</nav></header>
<div class="cookie-banner">We use cookies to improve your visit. <button>Accept</button></div>
<main><article><h1>{title}</h1>
{article}</article></main>
<aside class="sidebar"><h2>Newsletter</h2><p>Get our best stories every week.</p></aside>
<footer>{_links(_LEGAL)}<p>&copy; {host}. All rights reserved.</p></footer></body></html>"""


async def page(request: web.Request) -> web.Response:
    call = call_of(request)
    call.entry.label = request.path
    doc = call.rig.corpus.docs.get(request.match_info["id"])
    await call.until(LATENCY)
    if doc is None or doc.host != request.match_info["host"]:
        return call.error(404, "not_found", "Not found.")
    size = call.rig.faults.huge_bytes if call.entry.fault == "huge" else 0
    return web.Response(text=render(doc, size), content_type="text/html")


async def robots(request: web.Request) -> web.Response:
    await call_of(request).until(LATENCY)
    return web.Response(text="User-agent: *\nDisallow: /site/\nAllow: /web/\n")
