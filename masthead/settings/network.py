"""Proxies and certificates, as a command's environment gives them."""

from collections.abc import Mapping
from pathlib import Path
from urllib import request

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


def network_variables(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    # Lower case wins, as it does for curl.
    found = {name: environment.get(name.lower()) or environment.get(name, "") for name in _PROXIES}
    if not any(found.values()):
        of_the_mac: dict[str, str] = getattr(request, "getproxies_macosx_sysconf", dict)()
        found = {f"{scheme.upper()}_PROXY": url for scheme, url in of_the_mac.items()}
    for name in filter(environment.get, _CERTIFICATES):
        found[name] = str(folder / Path(environment[name]).expanduser())
    return {name: value.strip() for name, value in found.items() if value}
