"""Which network addresses a crawl may connect to: public ones, and those in the same class as a seed."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from aiohttp.abc import AbstractResolver, ResolveResult

from index_builder.urls import is_loopback

PUBLIC = "public"
_LOOKUPS = ThreadPoolExecutor(64)  # a few names that never resolve must not hold up the rest
_NAT64 = IPv6Network("64:ff9b::/96")
_CLOUD_METADATA = IPv6Network("fd00:ec2::/32")  # plays the part of 169.254.169.254


@lru_cache(maxsize=4096)
def address_class(hostname: str) -> str | None:
    """Public, loopback, link-local or private. None if this is a name, not an address."""
    try:
        address = ip_address(hostname)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        if address in _CLOUD_METADATA:
            return "link-local"
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_link_local:
        return "link-local"
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return PUBLIC if address.is_global and not (address.is_multicast or site_local) else "private"


async def look_up(hostname: str) -> list[str]:
    if address_class(hostname):
        return [hostname]
    if is_loopback(hostname):
        return ["127.0.0.1", "::1"]
    ask = partial(socket.getaddrinfo, hostname, None, type=socket.SOCK_STREAM)
    answers = await asyncio.get_running_loop().run_in_executor(_LOOKUPS, ask)
    return [str(answer[4][0]) for answer in answers]


class PrivateAddressError(Exception):
    pass


class AddressGuard:
    def __init__(self, seed_hostnames: set[str]) -> None:
        self._seeds = set(seed_hostnames)
        self._unresolved = set(seed_hostnames)
        self._allowed: set[str | None] = {PUBLIC}
        self._all_seeds_asked: asyncio.Future[list[None]] | None = None

    def add_seed(self, hostname: str) -> None:
        if hostname not in self._seeds:
            self._seeds.add(hostname)
            self._unresolved.add(hostname)

    async def addresses(self, hostname: str) -> list[str]:
        """The host's addresses that may be connected to. Connect to these very ones: a name can change."""
        addresses = await self._look_up(hostname)
        if not any(address_class(address) in self._allowed for address in addresses):
            if self._all_seeds_asked is None:
                self._all_seeds_asked = asyncio.gather(*map(self._learn_class, self._unresolved))
            await asyncio.shield(self._all_seeds_asked)
        allowed = [address for address in addresses if address_class(address) in self._allowed]
        if not allowed:
            raise PrivateAddressError(
                f"{hostname} is at a {address_class(addresses[0])} address, and no seed is"
            )
        return allowed

    async def _look_up(self, hostname: str) -> list[str]:
        addresses = await look_up(hostname)
        if hostname in self._unresolved:  # only a seed's first answer counts, which defeats DNS rebinding
            self._unresolved.remove(hostname)
            classes = set(map(address_class, addresses))
            self._allowed |= {PUBLIC} if PUBLIC in classes else classes
        return addresses

    async def _learn_class(self, seed_hostname: str) -> None:
        with suppress(OSError, UnicodeError):
            await self._look_up(seed_hostname)


class GuardedResolver(AbstractResolver):
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._guard.addresses(host)
        ]

    async def close(self) -> None:
        pass
