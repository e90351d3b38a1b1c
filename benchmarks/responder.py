"""Answers Masthead's prompts inside the rig, by the rig's rule (see rig/README.md).

It writes nothing of its own: drafts are sentences copied from the prompt's sources. Each body
section gets one "approve with conditions" of 80 words, about two sentences, and is then accepted.
"""

import json
import re
from collections import Counter
from itertools import islice

CJK = re.compile("[\u3400-\u9fff]")
SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2}[.!?])\s+(?=[A-Z])|(?<=[。！？])")
WORD = re.compile("[\u3400-\u9fff]|[A-Za-z]+|\\d[\\d,.]*\\d|\\d")
ASPECTS = ["Origins", "Development", "Turning points", "People", "Influence", "Legacy"]
CHINESE_ASPECTS = ["起源", "发展", "转折", "人物", "影响", "现状"]
FILLERS = {"other", "fact", "facts", "section", "what", "which", "that", "this", "with", "were"}
REQUEST = re.compile(r"^(?:Summari[sz]e|Describe|Explain|Compare) (?:the )?")
COMPARED = re.compile(r"Compare ((?:[A-Z]\w+,? )+and [A-Z]\w+)")
VALUES = {
    "number": r"(?<![\d.,/-])[$€£]?\d+(?:,\d{3})*(?:\.\d+)?(?:%| [mb]illion|万|亿)?(?![\d/-])",
    "date": r"\b\d{4}-\d\d-\d\d\b|(?:\d\d? [A-Z][a-z]+|[A-Z][a-z]+ \d\d?,) \d{4}\b"
    r"|\d{4}年\d\d?月\d\d?日|(?<!\d)(?:1[5-9]|20)\d\d(?!\d)",
}
OBJECTION = (
    "This sentence states its point as if it were the report's own knowledge, and a reader who "
    "has to defend it will want to see at once that it comes from the record. Please attribute "
    "it, and keep its citation."
)


def respond(request):
    system, user = (message["content"] for message in request["messages"])
    for opening, (label, answer) in ROLES.items():
        if system.startswith(opening):
            reply = answer(user)
            if label == "framing":
                label = "introduction" if "Write the conclusion" not in user else "conclusion"
            if not isinstance(reply, str):
                reply = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
            return {"content": reply, "label": label}
    raise ValueError(f"No role answers a prompt that begins: {system[:80]!r}")


def plan(user):
    brief = field(user, "Brief")
    topic = REQUEST.sub("", brief)[:200].strip(" .?？。")
    subject = topic.partition(", including")[0]
    count = int(re.search(r"Plan at most (\d+) sections", user)[1])
    chinese = re.search(r"Write the plan in \w+ Chinese", user)
    found = block(user, "sources").splitlines()
    survey = " ".join([line for line in found if topic in line][:5] or found[:5])
    pattern = "[\u3400-\u9fff]{2}" if chinese else r"\b[A-Za-z]{5,}\b"
    common = Counter(word for word in re.findall(pattern, survey) if word not in topic)
    words = [word for word, _ in common.most_common()] or ["history"]
    aspects = CHINESE_ASPECTS if chinese else ASPECTS
    compared = COMPARED.match(brief)
    covers = re.split(r",? and |, ", compared[1]) if compared else []
    fewest = int(asked[1]) if (asked := re.search(r"with (\d) to \d queries", user)) else 2
    names = " ".join(re.findall(r"\b[A-Z0-9]\w+", topic[1:])) or subject
    sections = []
    for n in range(count):
        first, second = words[2 * n % len(words)], words[(2 * n + 1) % len(words)]
        heading = aspects[n] if n < len(aspects) else first.title()
        queries = [f"{subject} {first}", f"{topic} {second}"]
        further = range(2 * count + 2 * n, 2 * count + 2 * n + fewest - 2)
        queries += [f"{names} {words[k % len(words)]}" for k in further]
        sections.append(
            {"question": queries[0], "heading": heading}
            if "queries each" not in user
            else {"heading": heading, "goal": "", "questions": queries[1:2], "covers": covers}
            | {"queries": queries, "builds_on": [], "table": False, "criteria": []}
        )
    return {"title": subject, "persona": "Historian", "reading": "", "criteria": []} | {
        "sections": sections
    }


def read(user):
    """Marks the five passages that share most words with a question, each for its best question."""
    asked = [words_of(text) for text in re.findall(r"^Q\d+: (.*)$", user, re.M)]
    users = Counter(word for words in asked for word in words)
    scored = []
    for label, text in passages(user).items():
        held = words_of(text)
        # A word that few questions have says more, and equal questions take turns.
        scores = [sum(1 / users[word] for word in words & held) for words in asked]
        best = max(range(len(asked)), key=lambda n: (scores[n], (n + label) % len(asked)))
        scored += [(-scores[best], label, best + 1)] if scores[best] else []
    marks = {}
    for _, label, question in sorted(scored)[:5]:
        marks.setdefault(question, []).append(label)
    return {"about": "", "date": "", "marks": [{"q": q, "p": p} for q, p in marks.items()]}


def words_of(text):
    pairs = re.findall(r"(?=([\u3400-\u9fff]{2}))", text)
    return {*pairs, *re.findall(r"[a-z0-9]{4,}", text.lower())} - FILLERS


def draft(user):
    unknown = f"[unknown] {open_question(user)}" if "It must answer:" in user else ""
    if not is_on_the_subject(user):
        return unknown or f"[unknown] {field(user, 'Section')}"
    cited = [
        (sentence, f"[{label}]") for label, text in own_first(user) for sentence in sentences(text)
    ]
    if "Answer this directly" in user:
        asked = set(re.findall(r"[a-z]{4,}|[\u3400-\u9fff]", field(user, "Section").lower()))
        cited.sort(key=lambda each: -sum(word in each[0].lower() for word in asked))
    chosen = up_to(cited, length(user))
    table = ""
    if "Include a table" in user and len(chosen) > 3:
        rows = [f"| {cite(text, labels)} |" for text, labels in chosen[-2:]]
        chosen, table = chosen[:-2], "\n\n" + "\n".join(["| Finding |", "|---|", *rows])
    return f"{prose(chosen)}{table}\n\n{unknown}".strip()


def open_question(user):
    """The start of the section's question, with its heading."""
    subject = re.search(r"It must answer:\n- (.*)", user)[1]
    return f"{' '.join(subject.split()[:8])} {field(user, 'Section')}"


def is_on_the_subject(user):
    """Whether the sources have any word of the question, if they are in its script."""
    question, text = field(user, "The report's question"), block(user, "sources").lower()
    words = re.findall(r"[a-z]{4}|[\u3400-\u9fff]{2}", question.lower())
    other_script = bool(CJK.search(question)) != bool(CJK.search(text))
    return other_script or not words or any(word in text for word in words)


def own_first(user):
    """Every writer may be given the same documents, so each starts from a part of its own."""
    own, shown = field(user, "Section"), sorted(passages(user).items())
    headings = sorted([own, *filter(None, field(user, "Other sections cover").split("; "))])
    start = len(shown) * headings.index(own) // len(headings)
    return shown[start:] + shown[:start]


def framing(user):
    lines = block(user, "findings").splitlines()
    found = [re.fullmatch(r"([^|].*?) ((?:\[\d+\])+).*", line) for line in lines]
    cited = [(match[1], match[2]) for match in found if match]
    if "Write the conclusion" in user:
        return prose(up_to(cited[::-1], length(user))[::-1])
    chosen = up_to(cited, length(user))
    opening = max(1, len(chosen) - 3)
    bullets = "\n".join(f"- {cite(text, labels)}" for text, labels in chosen[opening:])
    return f"{prose(chosen[:opening])}\n\n{bullets}"


def check(user):
    """Passes every claim, and points at the lines of its passages that it was copied from."""
    shown, verdicts = passages(user), []
    for number, claim in re.findall(r"^S(\d+): (.*)$", block(user, "claims"), re.M):
        cited = " ".join(shown.get(int(label), "") for label in re.findall(r"\[(\d+)\]", claim))
        lines = re.findall(r"<(\d+)> (.*?)(?= <\d+> |$)", cited)
        words = set(re.findall(WORD, claim))
        shared = {int(n): words & set(re.findall(WORD, text)) for n, text in lines}
        pointed = []
        while shared and (not pointed or len(max(shared.values(), key=len)) > 1):
            pointed.append(max(shared, key=lambda n: len(shared[n])))
            shared = {n: rest - shared[pointed[-1]] for n, rest in shared.items()}
        pointed += [n for n, rest in shared.items() if re.search(r"\d\d", " ".join(rest))][:2]
        verdicts.append({"n": int(number), "v": "yes", "at": pointed})
    return {"failures": [], "verdicts": verdicts}


def review(user):
    is_body = field(user, "Section") not in {"Introduction", "Conclusion"}
    if "It has been revised" in user or not is_body:
        return approve(user)
    numbers = [n for n, (text, _) in statements(user).items() if not text.startswith("|")]
    middle = numbers[len(numbers) // 2 :][:2]
    objections = [{"sentence": number, "problem": OBJECTION} for number in middle]
    return {"verdict": "approve_with_conditions", "objections": objections}


def approve(user):
    return {"verdict": "approve", "objections": []}


def revise(user):
    written = statements(user)
    spare = [
        cite(sentence, f"[{label}]")
        for label, text in passages(user).items()
        for sentence in sentences(text)
        if sentence[:-1] not in block(user, "section")
    ]
    patches = []
    for number, problem in re.findall(r"^- S(\d+): (.*)$", user, re.M):
        text, labels = written.get(int(number), ("", ""))
        if problem == OBJECTION and text:
            lead = "据记载，" if CJK.search(text) else "The record says: "
            patches.append({"sentence": int(number), "text": cite(lead + text, labels)})
        else:
            patches.append({"sentence": int(number), "text": spare.pop() if spare else ""})
    if looked_up := re.search(r"lines \(S(\d+).*may answer them: (\S+)", user):
        new = [text for text in spare if re.findall(r"\[\d+\]", text)[0] in looked_up[2]]
        patches += [{"sentence": int(looked_up[1]), "text": text} for text in new[:1]]
    if "- The section:" in user and spare:
        patches.append({"sentence": 0, "text": spare.pop()})
    return {"patches": patches}


def update(user):
    """A new sentence replaces the line that differs from it only in its figures."""

    def wording(text):
        return re.sub(r"[\d\W]+", " ", text).strip()

    new = re.findall(r"\d+", field(user, "New passages"))
    found = [(s, int(label)) for label in new for s in sentences(passages(user)[int(label)])]
    patches = [
        {"sentence": number, "because": [label], "text": cite(sentence, f"[{label}]")}
        for number, (text, _) in statements(user).items()
        for sentence, label in found
        if wording(text).endswith(wording(sentence)) and sentence[:-1] not in text
    ]
    return {"patches": patches}


def edit(user):
    """Changes two sentences, the last of the body that it may patch."""
    found = re.findall(r"^S(\d+): ([^-|#\[].*?) ((?:\[\d+\])+)$", user, re.M)
    patches = []
    for number, text, labels in found[-2:]:
        lead = "另据记载，" if CJK.search(text) else "The record adds: "
        patches.append({"lines": [int(number)], "text": cite(lead + text, labels)})
    return {"patches": patches}


def choose_tools(user):
    """One search, and then the first leads."""
    query = field(user, "The report's question")[:200] + " " + field(user, "Section")
    leads = re.findall(r"^- (http\S+)", block(user, "findings"), re.M)[:3]
    wanted = [("search", query), *(("read", lead) for lead in leads)]
    first = "- search: input" in user and "→" not in user
    actions = [{"tool": tool, "name": "", "input": text} for tool, text in wanted]
    return {"open": [], "actions": actions if first else []}


def distil(user):
    notes = [(label, sentences(text)) for label, text in list(passages(user).items())[:3]]
    return {"notes": [{"passage": label, "note": found[0]} for label, found in notes if found]}


def arbitrate(user):
    return {"reason": "The objection stands.", "ruling": "uphold", "query": ""}


def reflect(user):
    return {"lessons": [f"For {field(user, 'Question')[:60]}, put the subject in every query."]}


def pick(user):
    """The first six sentences that are whole."""
    return {"sentences": [n for n, text in passages(user).items() if sentences(text)][:6]}


def translate(user):
    """It knows no Chinese, so each sentence comes back as it was."""
    return dict(re.findall(r"^(s\d+): (.*)$", block(user, "claims"), re.M))


def cell(user):
    """Each cell quotes the sentence that shares most words with its question, and can answer it."""
    found = [
        (label, sentence, words_of(sentence))
        for label, text in passages(user).items()
        for sentence in filter(None, SENTENCE_END.split(text))
    ]
    thing, cells = words_of(field(user, "The row")), []
    for number, kind, question in re.findall(r"^C(\d+) \((\S+)\) (.*)$", user, re.M):
        asked = words_of(question)
        sharing = [each for each in found if asked & each[2]]
        sharing.sort(key=lambda each: (-len(asked & each[2]), -len(thing & each[2])))
        answers = (
            {"quote": sentence, "p": label, "value": value}
            for label, sentence, _ in sharing
            if (value := value_in(sentence, kind))
        )
        cells.append({"c": int(number), "answers": list(islice(answers, 1)), "disagree": False})
    return {"cells": cells}


def value_in(sentence, kind):
    if kind in VALUES:
        found = re.search(VALUES[kind], sentence)
        return found and found[0]
    return "yes" if kind == "yes/no" else sentence


def join_cells(user):
    """Of each column's answers, the one that shares most words with its question stands."""
    cells = []
    for column in block(user, "findings").split("\n\n"):
        question, *answers = column.splitlines()
        shared = [len(words_of(question) & words_of(answer)) for answer in answers]
        keep = [shared.index(max(shared)) + 1]
        cells.append({"c": len(cells) + 1, "keep": keep, "disagree": False})
    return {"cells": cells}


def columns(user):
    """One for each part of the request, and one more for what the user wants changed."""
    parts = re.split(r"[,;，、]| and ", field(user, "The request"))
    parts += [field(user, "Change only this, and copy the others exactly")]
    asked = filter(None, (part.strip(" .?？。") for part in parts))
    return {
        "columns": [
            {"name": " ".join(part.split()[-2:]), "question": part, "type": "text"}
            for part in asked
        ]
    }


ROLES = {
    "note note": ("probe", lambda _: "Yes."),  # A padded prompt, sent only to have it counted.
    "Reply with one word.": ("probe", lambda _: "Yes."),
    "You are the Editor of a research report, and may": ("clarify", lambda _: {"questions": []}),
    "You are the Editor, holding": ("reconsider", lambda _: {"flaw": ""}),
    "You are the Editor, choosing the columns": ("columns", columns),
    "You are the Editor": ("plan", plan),
    "You are the Researcher, deciding": ("tools", choose_tools),
    "You are the Researcher, picking": ("pick", pick),
    "You are the Researcher": ("draft", draft),
    "You are the Reader, filling": ("cell", cell),
    "You are the Reader, settling": ("join", join_cells),
    "You are the Reader": ("read", read),
    "You are the Writer": ("framing", framing),
    "You are the Translator": ("translate", translate),
    "You are the Fact Checker": ("check", check),
    "You are the Reviewer": ("review", review),
    "You are a specialist": ("specialist", approve),
    "You are the Reviser, bringing": ("update", update),
    "You are the Reviser": ("revise", revise),
    "You are the Copy Editor, keeping": ("restated", lambda _: {"repeats": []}),
    "You are the Copy Editor": ("edit", edit),
    "You are the Arbiter": ("arbitrate", arbitrate),
    "You are the Distiller": ("distil", distil),
    "You are the Reflector": ("reflect", reflect),
}


def block(user, tag):
    found = re.search(rf"<{tag}>\n(.*?)\n</{tag}>", user, re.S)
    return found[1] if found else ""


def field(user, name):
    found = re.findall(rf"^{name}: (.*)$", user, re.M)
    return found[-1] if found else ""


def passages(user):
    found = re.findall(r"^\[(\d+)\] (.*)$", block(user, "sources"), re.M)
    return {int(label): text for label, text in found}


def statements(user):
    """Each numbered sentence of the section, as its text and its labels."""
    found = re.findall(r"^S(\d+): (.*?) ?((?:\[\d+\])+)(.*)$", block(user, "section"), re.M)
    return {int(number): (text + rest, labels) for number, text, labels, rest in found}


def sentences(text):
    """The whole sentences of a passage that can be copied as they are."""
    pieces = (piece.strip() for piece in SENTENCE_END.split(text))
    return [
        piece
        for piece in pieces
        if 5 <= count_words(piece) <= 70
        and piece[-1] in ".。"
        and (piece[0].isupper() or CJK.search(piece))
        and not re.search(r"[\[\]|<>*#`$]|http|www\.", piece)
        and all(piece.count(a) == piece.count(b) for a, b in ("()", "“”", "「」", "（）"))
        and piece.count('"') % 2 == 0
    ]


def count_words(text):
    return len(CJK.sub(" ", text).split()) * (not CJK.search(text)) + len(CJK.findall(text)) / 1.5


def length(user):
    number, unit = re.findall(r"Write about (\d+) (words|Chinese characters)", user)[-1]
    return int(number) / (1 if unit == "words" else 1.5)


def up_to(cited, words):
    chosen = {}
    for text, labels in cited:
        if text not in chosen and (not chosen or words >= count_words(text) / 2):
            chosen[text] = labels
            words -= count_words(text)
    return list(chosen.items())


def cite(text, labels):
    return f"{text[:-1]} {labels}{text[-1]}" if text[-1] in ".。" else f"{text} {labels}"


def prose(cited):
    written = [cite(text, labels) for text, labels in cited]
    return "\n\n".join(" ".join(written[n : n + 5]) for n in range(0, len(written), 5))
