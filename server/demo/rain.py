"""Now and then a shower of rain, in which merchants do not go as far."""

from contextlib import suppress
from datetime import datetime, timedelta

from doorstep_client import Problem
from server.demo.app import App
from server.demo.clock import DemoClock

_FIRST_SHOWER = timedelta(minutes=8)
_SHOWER = timedelta(minutes=12)
_DRY_SPELL = timedelta(minutes=30)
_SHARE_OF_RADIUS = 0.4


async def keep_raining(merchants: list[App], clock: DemoClock) -> None:
    await clock.until(clock.now + _FIRST_SHOWER)
    while True:
        until = clock.now + _SHOWER
        for app in merchants:
            with suppress(Problem):
                await _stay_near(app, until)
            await clock.pause(0, 0.3)
        await clock.until(until + _DRY_SPELL)


async def _stay_near(app: App, until: datetime) -> None:
    """The limit ends by itself, so nobody has to remember to lift it."""
    path = f"/v1/merchants/{app.id}"
    merchant, shop = await app.get(path), await app.get(f"{path}/shop")
    limit = {"km": round(merchant["radius_km"] * _SHARE_OF_RADIUS), "until": until.isoformat()}
    await app.put(f"{path}/shop", version=shop["version"], radius_limit=limit)
