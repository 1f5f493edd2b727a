"""The half hours of a day at which somebody could come, by the rules a grab applies."""

import asyncio
from datetime import date, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct

from core.clock import day_start, local_day
from core.database import Conn
from core.fields import Id, check_year
from core.geo import Latitude, Location, Longitude
from core.paging import Page, Paging
from core.settings import Settings
from core.transactions import Tx
from dispatch.schedule.capacity import clock_hour, full_hours
from dispatch.schedule.crews import Need, Slot, has_crew
from dispatch.schedule.diaries import Period, read_diaries
from dispatch.shops.listings import serving
from ledger.directory.cities import CITIES, City
from ledger.directory.services import SERVICES

_STEP = timedelta(minutes=30)
# Most days are settled by the first few merchants, so the rest are not read.
_MERCHANTS_PER_READ = 25
_OTHER_TIMES = 3
_OTHER_DAYS = 3


class Wish(Paging, kw_only=True):
    service_id: Id
    city_id: Id
    lat: Latitude
    lng: Longitude
    date: date
    merchant_id: Id | None = None


class FreeTime(Struct):
    start: datetime


class Search(NamedTuple):
    need: Need
    """Its slot gives the place and the length, whatever its start."""
    city: City
    category: str
    chosen_merchant_id: str | None


def half_hours(day: date, timezone: str) -> list[datetime]:
    """From local midnight to the next, which is 46 or 50 of them when the clocks change."""
    first, last = day_start(day, timezone), day_start(day + timedelta(days=1), timezone)
    return [first + n * _STEP for n in range((last - first) // _STEP)]


async def free_times(conn: Conn, wish: Wish, now: datetime, settings: Settings) -> Page[FreeTime]:
    check_year(wish.date, "date")
    city = await CITIES.get(conn, wish.city_id)
    service = await SERVICES.get(conn, wish.service_id)
    length = timedelta(minutes=service.duration_minutes)
    slot = Slot("", now, now + length, Location(wish.lat, wish.lng))
    search = Search(Need(slot, service.id, service.crew), city, service.category, wish.merchant_id)
    starts = await free_starts(conn, search, wish.date, now, settings) if service.on_sale else []
    return wish.cut(map(FreeTime, starts), lambda one: f"{one.start:%Y%m%dT%H%MZ}")


async def other_times(
    tx: Tx, need: Need, city_id: str, category: str, chosen_merchant_id: str | None
) -> list[datetime]:
    """On each of the next few days, the free start that is nearest in time of day."""
    city = await CITIES.get(tx.conn, city_id)
    search = Search(need, city, category, chosen_merchant_id)
    found = []
    for days in range(_OTHER_DAYS + 1):
        like = need.slot.start + timedelta(days=days)
        day = local_day(like, city.timezone)
        starts = await free_starts(tx.conn, search, day, tx.now(), tx.settings)
        # Half an hour either way is no other time.
        if others := [at for at in starts if at > need.slot.start + _STEP]:
            found.append(min((abs(at - like), at) for at in others)[1])
        if len(found) == _OTHER_TIMES:
            break
    return found


async def free_starts(
    conn: Conn, search: Search, day: date, now: datetime, settings: Settings
) -> list[datetime]:
    (slot, service_id, *_), city, category, chosen_id = search
    earliest = now + timedelta(minutes=settings.notice_minutes)
    starts = [start for start in half_hours(day, city.timezone) if start >= earliest]
    hours = {start: clock_hour(start, city.timezone) for start in starts}
    full = await full_hours(conn, city.id, category, set(hours.values()), slot.booking_id)
    wanted = [
        search.need._replace(slot=slot._replace(start=start, end=start + (slot.end - slot.start)))
        for start in starts
        if hours[start] not in full
    ]
    merchants = await serving(service_id, city.id, slot.place).read(conn)
    merchants = [m for m in merchants if chosen_id in (None, m.id)]
    unmet = wanted
    while unmet and merchants:
        some, merchants = merchants[:_MERCHANTS_PER_READ], merchants[_MERCHANTS_PER_READ:]
        periods = [Period(m.id, unmet[0].slot.start, unmet[-1].slot.end) for m in some]
        diaries = await read_diaries(conn, periods, now)
        for merchant, period in zip(some, periods, strict=True):
            unmet = [
                need
                for need in unmet
                if not merchant.accepts(need.slot.start, slot.place, now, direct=bool(chosen_id))
                or not has_crew(diaries[period], merchant, need, settings)
            ]
            await asyncio.sleep(0)
    return [need.slot.start for need in wanted if need not in unmet]
