"""How root runs PostgreSQL, which refuses to be root, from folders that only root can enter."""

import os
import shutil
import subprocess
from typing import NamedTuple

from masthead.errors import InputError

_NOBODY = 65534


class Account(NamedTuple):
    """`wrapper` goes before a command. `uid` owns the files that the command makes."""

    wrapper: tuple[str, ...]
    uid: int


def account() -> Account:
    """The user themselves or, for root, the least privileged way that this machine allows."""
    if os.geteuid() != 0:
        return Account((), os.geteuid())
    for uid, tool, *options in (
        (_NOBODY, "setpriv", *_as_nobody_with("dac_read_search")),
        (_NOBODY, "setpriv", *_as_nobody_with("dac_override")),  # all that Docker grants
        (0, "unshare", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}"),
    ):
        if found := shutil.which(tool, path=os.defpath):
            wrapper = (found, *options)
            if (
                subprocess.run([*wrapper, "/bin/sh", "-c", ":"], capture_output=True).returncode
                == 0
            ):
                return Account(wrapper, uid)
    raise InputError(
        "PostgreSQL refuses to run as root, and neither setpriv nor unshare (both in util-linux) "
        "can give it another identity here. Run Masthead as an ordinary user, or set DATABASE_URL."
    )


def _as_nobody_with(capability: str) -> tuple[str, ...]:
    return (
        f"--reuid={_NOBODY}",
        f"--regid={_NOBODY}",
        "--clear-groups",
        "--no-new-privs",
        f"--inh-caps=-all,+{capability}",
        f"--ambient-caps=+{capability}",
        # Without this, access(2) ignores the capability, and PostgreSQL cannot find itself.
        "--securebits=+no_setuid_fixup",
    )
