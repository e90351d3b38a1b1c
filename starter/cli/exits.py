"""What the command's exit code means."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    GAPS = 3
    WAITING = 4
    NO_EVIDENCE = 5
    INTERRUPTED = 130
