"""A small invented web, and a rig in this process whose model each test can script."""

import asyncio
import json
import random
import threading

from aiohttp import web

from benchmarks import harness, responder
from benchmarks.rig.__main__ import build
from benchmarks.rig.corpus import Corpus, Doc
from benchmarks.rig.faults import Faults
from benchmarks.rig.gate import Rig

TOPIC = "Lake Verna"
CHINESE_TOPIC = "维纳湖"
_THINGS = """ferry harbour lighthouse sawmill orchard bridge quarry brewery observatory hatchery
tannery chapel tramway windmill boatyard market school foundry granary causeway""".split()  # noqa: SIM905
_PLACES = "Aldby Brenn Corvale Dunmere Elsford Farrow Glenholt Harwick".split()  # noqa: SIM905
_PATTERNS = [
    "The {thing} at {place} on Lake Verna employed {n} people in {year}.",
    "Floods damaged the {place} {thing} beside Lake Verna, and repairs took {n} days.",
    "In {year} the council of {place} borrowed {n} crowns to enlarge its {thing} by Lake Verna.",
    "Visitors to Lake Verna bought {n} tickets for the {thing} of {place} during {year}.",
]
_CHINESE_THINGS = "渡口 灯塔 果园 石桥 矿场 酒坊 学堂 粮仓 船厂 集市 磨坊 驿站".split()  # noqa: SIM905
_CHINESE_PLACES = "青石镇 白沙村 柳林乡 东岭县".split()  # noqa: SIM905
_CHINESE_PATTERNS = [
    "维纳湖畔{place}的{thing}在{year}年雇用了{n}名工人。",
    "洪水冲毁了维纳湖边{place}的{thing}，修复工作历时{n}天。",
    "{year}年，{place}为扩建维纳湖旁的{thing}借款{n}万元。",
]


def _article(place, things, patterns, joint):
    draw = random.Random(place)
    sentences = [
        pattern.format(
            thing=thing, place=place, n=draw.randrange(101, 999), year=draw.randrange(1820, 1990)
        )
        for thing in things
        for pattern in patterns
    ]
    draw.shuffle(sentences)
    return "\n\n".join(joint.join(sentences[n : n + 5]) for n in range(0, len(sentences), 5))


def pages():
    english = [
        Doc(p, f"{p.lower()}.example", f"Lake Verna: {p}", _article(p, _THINGS, _PATTERNS, " "))
        for p in _PLACES
    ]
    chinese = [
        Doc(
            f"zh{n}",
            "hu.example",
            f"维纳湖：{p}",
            _article(p, _CHINESE_THINGS, _CHINESE_PATTERNS, ""),
        )
        for n, p in enumerate(_CHINESE_PLACES)
    ]
    return english + chinese


class World(harness.Rig):
    """`script[label] = lambda reply, user: ...` changes what the model says in one role."""

    def __init__(self, time_scale=0.02):
        port = harness.free_port()
        super().__init__(f"http://127.0.0.1:{port}")
        self.script = {}
        self.prompts = []
        # Tests share a home, and a lesson from one's private run would gate the next one's queries.
        self.draws_lessons = False
        self.server = Rig(Corpus(pages()), self.url, time_scale, self._respond, None, Faults())
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(
            build(self.server), access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", port).start())
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def faults(self, **settings):
        """Not over HTTP, since a script calls this from the rig's own thread."""
        self.server.faults = Faults(**settings)

    def publish(self, docs):
        self.server.corpus = Corpus(docs)

    def asked(self, label):
        """The user messages of the prompts with this label."""
        return [user for each, user in self.prompts if each == label]

    def _respond(self, request):
        answer = responder.respond(request)
        label, user = answer["label"], request["messages"][-1]["content"]
        self.prompts.append((label, user))
        if label == "reflect" and not self.draws_lessons:
            answer["content"] = json.dumps({"lessons": []})
        if label in self.script:
            is_json = answer["content"].startswith("{")
            reply = json.loads(answer["content"]) if is_json else answer["content"]
            reply = self.script[label](reply, user)
            answer["content"] = reply if isinstance(reply, str) else json.dumps(reply)
        return answer


def section_of(user):
    return responder.field(user, "Section")


def body(report):
    return [section for section in report["sections"] if section["role"] == "body"]
