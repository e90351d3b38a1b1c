"""Keeps the fetcher out of private networks, where a link or a redirect might otherwise lead it."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from masthead import reasons
from masthead.errors import Transient, Unreadable

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, which is where the request would end up.
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if carried := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(carried)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


async def resolve(url: httpx.URL) -> list[Address]:
    """The host's addresses, IPv4 first because a broken IPv6 route is common and slow to fail."""
    host = url.raw_host.decode()
    try:
        return [ip_address(host)]
    except ValueError:
        pass
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        if isinstance(error, socket.gaierror) and error.errno == socket.EAI_AGAIN:
            raise Transient(f"The name server did not answer for {url.host}.") from None
        raise Unreadable(reasons.NO_HOST.format(host=url.host)) from None
    addresses = dict.fromkeys(ip_address(entry[4][0]) for entry in found)
    return sorted(addresses, key=lambda address: address.version)


def check(url: httpx.URL, addresses: list[Address], allow_hosts: str) -> None:
    """Refuse the host if any of its addresses is private and the user has not allowed that."""
    entries = allow_hosts.lower().replace(",", " ").split()
    if any(_names_host(entry, url) for entry in entries):
        return
    for address in addresses:
        if not is_public(address) and not any(_covers(entry, address) for entry in entries):
            raise Unreadable(
                reasons.PRIVATE_ADDRESS.format(host=url.host, address=url.netloc.decode())
            )


async def is_private(address: str, allow_hosts: str) -> bool:
    """Whether a page that has been read is on one of the private hosts that the user allowed."""
    entries = allow_hosts.lower().replace(",", " ").split()
    if not entries:
        return False
    url = httpx.URL(address)
    try:
        return not all(map(is_public, await resolve(url)))
    except (Transient, Unreadable):  # Behind a proxy, a name may resolve only there.
        return any(_names_host(entry, url) for entry in entries)


def _names_host(entry: str, url: httpx.URL) -> bool:
    host = url.host.rstrip(".")
    bracketed = f"[{host}]" if ":" in host else host
    name = entry.rpartition("://")[2].rstrip("/")
    return name in (host, bracketed, f"{bracketed}:{port_of(url)}")


def _covers(entry: str, address: Address) -> bool:
    try:
        return "/" in entry and address in ip_network(entry, strict=False)
    except ValueError:
        return False
