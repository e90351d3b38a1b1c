"""Chooses the proxy and the trusted certificates for a request.

Each command sends these settings to the worker along with its keys. The worker's own environment
cannot be used, because it is that of whichever command happened to start the worker.
"""

import ssl
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib import request
from urllib.parse import urlsplit

import certifi
import truststore

from masthead.errors import NeedsAttention
from masthead.models.access import Access

TRUST_IT = "If you trust it, set SSL_CERT_FILE to the certificate of its authority."

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
# Where Linux distributions keep certificates. A Python that was built elsewhere does not look here.
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def proxy_for(url: str, access: Access) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None  # The request will say what is wrong with it.
    exempt = {"no": access.get("NO_PROXY")}
    host = parts.netloc.rpartition("@")[2]
    if parts.hostname in _LOOPBACK or request.proxy_bypass_environment(host, exempt):  # type: ignore[attr-defined]
        return None
    setting = next(filter(access.get, (f"{parts.scheme.upper()}_PROXY", "ALL_PROXY")), None)
    if setting is None:
        return None
    scheme, _, address = access.get(setting).rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    with suppress(ValueError):
        proxy = urlsplit(f"{scheme}://{address}")
        if scheme in _PROXY_SCHEMES and proxy.hostname and proxy.port != 0:
            return proxy.geturl()
    raise NeedsAttention(f"{setting} should be like http://host:8080 or socks5://host:1080.")


def ssl_context(access: Access) -> ssl.SSLContext:
    """Trusts the public authorities, the system's, and the user's own."""
    file, folder = access.get("SSL_CERT_FILE"), access.get("SSL_CERT_DIR")
    try:
        return _context(file, folder, Path(file).stat().st_mtime_ns if file else 0)
    except OSError:
        raise NeedsAttention(
            f"SSL_CERT_FILE names {file}, which is not a readable file of PEM certificates."
        ) from None


@lru_cache(maxsize=16)
def _context(file: str, folder: str, _changed: int) -> ssl.SSLContext:
    """Cached, because loading certificates blocks for tens of milliseconds."""
    if sys.platform == "darwin":
        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # The keychain.
    else:
        # On Linux, truststore would load them all again at every handshake.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for bundle in [path for path in _SYSTEM_BUNDLES if Path(path).is_file()][:1]:
            with suppress(OSError):
                context.load_verify_locations(bundle)
    context.load_verify_locations(certifi.where())
    if file or folder:
        context.load_verify_locations(file or None, folder or None)
    return context


def obstacle(error: BaseException, who: str) -> NeedsAttention | None:
    """An error for the user if a certificate or a proxy is at fault, since no retry mends those."""
    errors = _with_causes(error)
    if untrusted(error):
        return NeedsAttention(f"{who} has a certificate that is not trusted. {TRUST_IT}")
    if "ProxyError" in errors and ("407" in errors or "username/password" in errors):
        return NeedsAttention(
            f"The proxy wants a password before it will reach {who}. "
            "Check HTTPS_PROXY: it takes http://user:password@host:port."
        )
    return None


def untrusted(error: BaseException) -> bool:
    errors = _with_causes(error)
    return "CERTIFICATE_VERIFY_FAILED" in errors or "SSLCertVerificationError" in errors


def _with_causes(error: BaseException | None) -> str:
    return f"{type(error).__name__} {error} {_with_causes(error.__cause__)}" if error else ""
