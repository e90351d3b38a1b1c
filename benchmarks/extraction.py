"""How well the main text of real pages is extracted, and how long a page takes."""

import gzip
import re
import statistics
import time
from collections import Counter, defaultdict
from html import escape

from benchmarks import data
from masthead.errors import Unreadable
from masthead.reading.web.fetched import Fetched
from masthead.reading.web.pages import read_page
from masthead.text import CJK

_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+")


def token_f1(found: str, gold: str) -> float:
    """A token is a word or a Chinese character."""
    ours, theirs = (Counter(_TOKEN.findall(text.lower())) for text in (found, gold))
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def extract(url: str, encoding: str, body: bytes) -> tuple[str, float]:
    """The text of a page's passages, and the milliseconds of CPU that it took."""
    started = time.process_time()
    try:
        passages = read_page(Fetched(url, f"text/html; charset={encoding}", body, False)).passages
    except Unreadable:
        passages = ()
    return "\n".join(p.text for p in passages), 1000 * (time.process_time() - started)


def main() -> None:
    folder = data.parser(__doc__).parse_args().data
    scores: dict[str, list[float]] = defaultdict(list)
    times: dict[str, list[float]] = defaultdict(list)
    for page in data.rows(folder / "pages/index.jsonl.gz"):
        body = gzip.decompress((folder / "pages" / page["file"]).read_bytes())
        text, spent = extract(page["url"], page["encoding"], body)
        if page["gold_text"]:
            group = "zh" if page["chinese"] else "en"
            scores[group].append(token_f1(text, page["gold_text"]))
        else:
            group, flat = "snippets", " ".join(text.split())
            right = [" ".join(s.split()) in flat for s in page["must_have"]]
            right += [" ".join(s.split()) not in flat for s in page["must_not_have"]]
            scores[group].append(statistics.mean(right))
        times[group].append(spent)
    for article in data.rows(folder / "web_wiki_en/docs.jsonl.gz"):
        lines = "".join(f"<p>{escape(line)}</p>" for line in article["text"].splitlines())
        text, spent = extract(article["url"], "utf-8", f"<article>{lines}</article>".encode())
        scores["long_articles"].append(token_f1(text, article["text"]))
        times["long_articles"].append(spent)
    summary = {group: round(statistics.mean(values), 4) for group, values in scores.items()}
    table = []
    for group, score in summary.items():
        usual, most = round(statistics.median(times[group])), round(max(times[group]))
        table.append((group, len(scores[group]), score, min(scores[group]), usual, most))
    data.show(("Pages", "Count", "Score", "Worst", "Median ms", "Most ms"), table, summary)


if __name__ == "__main__":
    main()
