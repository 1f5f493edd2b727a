"""Signing in."""

from datetime import datetime

from msgspec import Struct

from core.languages import Language
from ledger.money.payment import WALLET
from server.accounts.roles import NO_TOKEN
from server.http.routing import Routes
from server.node import Node

route = Routes("Signing in")


class About(Struct):
    sandbox: bool
    demo: bool
    currency: str
    phone_region: str
    language: Language
    now: datetime
    payment_methods: list[str]


@route("GET /v1/about", NO_TOKEN)
async def get_about(node: Node) -> About:
    """What an app needs to know of this installation before anybody signs in"""
    settings = node.settings.current
    return About(
        sandbox=node.config.sandbox,
        demo=bool(node.config.extra_routes),
        currency=settings.currency,
        phone_region=settings.phone_region,
        language=node.config.language,
        now=node.clock.now(),
        payment_methods=[*node.gateways, WALLET],
    )
