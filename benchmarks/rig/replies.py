"""A chat reply, and the ways it can be cut short or spoiled."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from benchmarks.rig.text import count_tokens

_WRAPPERS = {
    "prose": ("Sure! Here is the JSON you asked for:\n\n", "\n\nLet me know if you need more."),
    "fence": ("```json\n", "\n```"),
    "think": ('<think>\nThe answer should look like {"key": "value"}.\n</think>\n\n', ""),
}


@dataclass
class Reply:
    content: str | None
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    finish_reason: str = "stop"

    @classmethod
    def from_responder(cls, answer: dict[str, Any], call_id: str) -> Reply:
        calls = [
            {
                "id": f"call_{call_id}_{index}",
                "type": "function",
                "function": {"name": call["name"], "arguments": _as_text(call["arguments"])},
            }
            for index, call in enumerate(answer.get("tool_calls") or [])
        ]
        return cls(answer.get("content"), calls, "tool_calls" if calls else "stop")

    @property
    def tokens(self) -> int:
        calls = (c["function"]["name"] + c["function"]["arguments"] for c in self.tool_calls)
        return count_tokens((self.content or "") + "".join(calls))

    def cut(self, share: float) -> None:
        self.finish_reason = "length"
        if self.content:
            self.content = self.content[: int(len(self.content) * share)]
        for call in self.tool_calls:
            arguments = call["function"]["arguments"]
            call["function"]["arguments"] = arguments[: int(len(arguments) * share)]

    def spoil(self, fault: str) -> bool:
        """Apply a JSON fault. False when the reply holds no JSON that it applies to."""
        is_json = (self.content or "").lstrip().startswith(("{", "["))
        if fault == "truncate" and (is_json or self.tool_calls):
            self.cut(0.5)
            return True
        if fault in _WRAPPERS and is_json:
            before, after = _WRAPPERS[fault]
            self.content = f"{before}{self.content}{after}"
            return True
        return False


def _as_text(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
