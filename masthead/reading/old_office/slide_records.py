"""The records of which a file of PowerPoint 97 to 2003 is made."""

from collections.abc import Iterator
from struct import unpack_from
from typing import NamedTuple


class Record(NamedTuple):
    kind: int
    instance: int
    holds_records: bool
    body: memoryview

    def children(self) -> Iterator["Record"]:
        at = 0
        while self.holds_records and at + 8 <= len(self.body):
            yield (child := record_at(self.body, at))
            at += 8 + len(child.body)

    def find(self, kind: int) -> Iterator["Record"]:
        """The outermost records of that kind."""
        for child in self.children():
            yield from [child] if child.kind == kind else child.find(kind)

    def numbers(self, layout: str) -> tuple[int, ...]:
        return unpack_from(layout, self.body)


def record_at(data: memoryview, at: int) -> Record:
    bits, kind, size = unpack_from("<HHI", data, at)
    return Record(kind, bits >> 4, bits & 15 == 15, data[at + 8 : at + 8 + size])


def wide_text(data: bytes | memoryview) -> str:
    return bytes(data).decode("utf-16-le", "replace")
