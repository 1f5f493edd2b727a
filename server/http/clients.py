"""Where a request comes from, for the limits that go by address."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from aiohttp import web

from server.config import Config


def client_address(config: Config, request: web.Request) -> str | None:
    """None in the sandbox, which has no such limits. One subscriber has a whole IPv6 /64."""
    if config.sandbox or not request.remote:
        return None
    address = ip_address(request.remote)
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)
