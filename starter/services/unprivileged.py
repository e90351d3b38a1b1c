"""How root runs PostgreSQL, which refuses to be root, from folders that only root can enter."""

import os
import subprocess
from contextlib import suppress
from typing import NamedTuple

from masthead.errors import InputError
from starter.services.service import bare_environment

_NOBODY = 65534


class Account(NamedTuple):
    """`wrapper` goes before a command. `uid` owns the files that the command makes."""

    wrapper: tuple[str, ...]
    uid: int


def account() -> Account:
    """The account to run PostgreSQL as: the user, or for root the least privileged one."""
    if os.geteuid() != 0:
        return Account((), os.geteuid())
    for candidate in (
        _nobody_with("dac_read_search"),
        _nobody_with("dac_override"),  # Docker grants only this wider one.
        Account(("unshare", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}"), uid=0),
    ):
        with suppress(FileNotFoundError):
            trial = subprocess.run(
                [*candidate.wrapper, "true"], env=bare_environment(), capture_output=True
            )
            if trial.returncode == 0:
                return candidate
    raise InputError(
        "PostgreSQL refuses to run as root, and neither setpriv nor unshare (both in util-linux) "
        "can give it another identity here. Run Masthead as an ordinary user, or set DATABASE_URL."
    )


def _nobody_with(capability: str) -> Account:
    wrapper = (
        "setpriv",
        f"--reuid={_NOBODY}",
        f"--regid={_NOBODY}",
        "--clear-groups",
        "--no-new-privs",
        f"--inh-caps=-all,+{capability}",
        f"--ambient-caps=+{capability}",
        # Without this, access(2) ignores the capability, and PostgreSQL cannot find itself.
        "--securebits=+no_setuid_fixup",
    )
    return Account(wrapper, _NOBODY)
