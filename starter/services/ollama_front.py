"""Starts Ollama, which has no login, behind a door that only its owner's programs pass.

On Linux, Ollama and its model runners get a network of their own, where the system allows that.
The door keeps the one port that it had opened outside, and asks the kernel whose each caller is.

    python -m starter.services.ollama_front PORT PROGRAM
"""

import ctypes
import fcntl
import os
import re
import socket
import struct
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_LOOPBACK = "127.0.0.1"
_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_LONGEST_HEAD = 2**16
_HEAD_SECONDS = 30
# A browser sends one of these with every request that a page makes to this machine's own names.
_FROM_A_PAGE = re.compile(rb"^(origin|sec-fetch-site):", re.I | re.M)
_OWN_HOST = re.compile(rb"^host: *(127\.0\.0\.1|localhost):\d+\r$", re.I | re.M)
_REFUSAL = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


def can_leave_network() -> bool:
    """Tried in a child, since a process that fails halfway cannot come back."""
    if sys.platform != "linux":
        return False
    if (child := os.fork()) == 0:
        try:
            _leave_network()
        except OSError:
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


def _leave_network() -> None:
    user, group = os.geteuid(), os.getegid()
    unshare = ctypes.CDLL(None, use_errno=True).unshare
    if unshare(_NEW_NETWORK) != 0:  # Only root may do that without a user namespace.
        if unshare(_NEW_USER | _NEW_NETWORK) != 0:
            raise OSError(ctypes.get_errno(), "unshare")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


class Door:
    def __init__(self, port: int) -> None:
        self._listener = socket.create_server((_LOOPBACK, port))
        # Opened now, it goes on listing the sockets outside after this process has left.
        table = Path("/proc/self/net/tcp")
        self._sockets: BinaryIO | None = table.open("rb", buffering=0) if table.exists() else None

    def serve(self, inner_port: int, for_as_long_as: int) -> None:
        self._listener.settimeout(0.2)
        while os.getppid() == for_as_long_as:
            with suppress(OSError):
                caller, _ = self._listener.accept()
                relay = (caller, self._is_owner(caller), inner_port)
                threading.Thread(target=_relay, args=relay, daemon=True).start()

    def _is_owner(self, caller: socket.socket) -> bool:
        if self._sockets is None:  # Only Linux tells.
            return True
        ends = [_as_listed(*caller.getpeername()), _as_listed(*caller.getsockname())]
        self._sockets.seek(0)
        rows = (line.split() for line in self._sockets.read().decode().splitlines())
        # A socket that has been closed has no inode, and is listed as root's.
        return any(row[1:3] == ends and int(row[7]) == os.geteuid() and int(row[9]) for row in rows)


def _as_listed(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"


def _relay(caller: socket.socket, is_owner: bool, inner_port: int) -> None:
    with caller, suppress(OSError):
        caller.settimeout(_HEAD_SECONDS)
        received = b""
        while b"\r\n\r\n" not in received and len(received) < _LONGEST_HEAD:
            if not (more := caller.recv(_LONGEST_HEAD)):
                return
            received += more
        head = received.partition(b"\r\n\r\n")[0] + b"\r\n"
        if not is_owner or _FROM_A_PAGE.search(head) or not _OWN_HOST.search(head):
            caller.sendall(_REFUSAL)
            return
        caller.settimeout(None)
        with socket.create_connection((_LOOPBACK, inner_port)) as ollama:
            ollama.sendall(received)
            replies = threading.Thread(target=_copy, args=(ollama, caller), daemon=True)
            replies.start()
            _copy(caller, ollama)
            replies.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**20):
            sink.sendall(data)
    with suppress(OSError):  # Ollama stops writing for a caller that has left.
        sink.shutdown(socket.SHUT_RDWR)


def main(port: int, program: str) -> None:
    door = Door(port)
    if can_leave_network():
        _leave_network()
    else:
        print("This system gives Ollama no network of its own: other accounts can reach it.")
    with socket.create_server((_LOOPBACK, 0)) as free:
        inner_port = free.getsockname()[1]
    sys.stdout.flush()
    ollama = os.getpid()  # It takes this process's place, and so is the one that is on record.
    if os.fork() == 0:
        door.serve(inner_port, for_as_long_as=ollama)
    else:
        environment = os.environ | {"OLLAMA_HOST": f"{_LOOPBACK}:{inner_port}"}
        os.execve(program, [program, "serve"], environment)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
