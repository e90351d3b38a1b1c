"""The documents behind the small web, and BM25 over them."""

from __future__ import annotations

import gzip
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, urlsplit

from benchmarks.rig.text import terms

K1, B = 1.2, 0.75
TITLE_WEIGHT = 3
SNIPPET_CHARS = 500


@dataclass(frozen=True)
class Doc:
    id: str
    host: str
    title: str
    text: str

    @property
    def path(self) -> str:
        return f"/web/{self.host}/{quote(self.id, safe='')}"

    @cached_property
    def paragraphs(self) -> list[str]:
        return [line.strip() for line in self.text.splitlines() if line.strip()]

    @cached_property
    def _paragraph_terms(self) -> list[frozenset[str]]:
        return [frozenset(terms(p[:SNIPPET_CHARS])) for p in self.paragraphs]

    def snippet(self, query: str) -> str:
        """The start of the paragraph that shares most terms with the query."""
        wanted = set(terms(query))
        overlaps = [len(wanted & held) for held in self._paragraph_terms]
        return self.paragraphs[overlaps.index(max(overlaps))][:SNIPPET_CHARS] if overlaps else ""

    def in_domains(self, domains: Iterable[str]) -> bool:
        names = (domain.lower().removeprefix("*.") for domain in domains)
        return any(self.host == name or self.host.endswith(f".{name}") for name in names)


class Corpus:
    def __init__(self, docs: Iterable[Doc]) -> None:
        self.docs = {doc.id: doc for doc in docs}
        self._postings: dict[str, dict[str, int]] = defaultdict(dict)
        self._lengths: dict[str, int] = {}
        for doc in self.docs.values():
            counts = Counter(terms(doc.title) * TITLE_WEIGHT + terms(doc.text))
            self._lengths[doc.id] = counts.total()
            for term, count in counts.items():
                self._postings[term][doc.id] = count
        self._mean_length = sum(self._lengths.values()) / max(1, len(self.docs))

    @classmethod
    def load(cls, files: Iterable[Path]) -> Corpus:
        docs = []
        for file in files:
            with gzip.open(file, "rt", encoding="utf-8") as lines:
                for row in map(json.loads, lines):
                    host = urlsplit(row["url"]).hostname or "example.org"
                    docs.append(Doc(str(row["id"]), host, row["title"], row["text"]))
        return cls(docs)

    def search(self, query: str) -> list[tuple[Doc, float]]:
        """Every matching document, best first, with a score between 0 and 1."""
        scores: dict[str, float] = defaultdict(float)
        for term in sorted(set(terms(query))):
            postings = self._postings.get(term, {})
            idf = math.log(1 + (len(self.docs) - len(postings) + 0.5) / (len(postings) + 0.5))
            for doc_id, count in postings.items():
                norm = K1 * (1 - B + B * self._lengths[doc_id] / self._mean_length)
                scores[doc_id] += idf * count * (K1 + 1) / (count + norm)
        ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))
        return [(self.docs[doc_id], round(score / (score + 5), 5)) for doc_id, score in ranked]
