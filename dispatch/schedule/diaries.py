"""Reads what merchants' workers are doing in some period."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from core.database import Conn
from core.geo import Location
from core.queries import Query, read_together
from dispatch.schedule.crews import Diary, Slot
from dispatch.shops.workers import Worker

# A worker's reservations never overlap, so of those that start before the period only the last
# can reach into it. That one and the first after it are also the two that travel depends on.
# A job that overruns is listed once more, as ending now or, for a day after, when it was finished.
# That part is written and ordered so that only the index `reservations_overrunning` fits it.
_DIARIES = """
    SELECT asked.n, w.id, w.merchant_id, w.name, w.phone, w.skills, w.hours, w.active,
        ARRAY(
            (SELECT (booking_id, starts_at, ends_at, lat, lng) FROM reservations
             WHERE worker_id = w.id AND starts_at < asked.first ORDER BY starts_at DESC LIMIT 1)
            UNION ALL
            (SELECT (booking_id, starts_at, ends_at, lat, lng) FROM reservations
             WHERE worker_id = w.id AND starts_at >= asked.first AND starts_at < asked.last)
            UNION ALL
            (SELECT (booking_id, starts_at, ends_at, lat, lng) FROM reservations
             WHERE worker_id = w.id AND starts_at >= asked.last ORDER BY starts_at LIMIT 1)
            UNION ALL
            (SELECT (booking_id, starts_at, coalesce(late_finish, $4::timestamptz), lat, lng)
             FROM reservations WHERE worker_id = w.id AND (under_way OR late_finish IS NOT NULL)
             AND coalesce(late_finish, 'infinity') > asked.first - interval '1 day'
             AND ends_at < $4 ORDER BY coalesce(late_finish, 'infinity'))),
        ARRAY(SELECT (starts_at, ends_at) FROM leaves
              WHERE worker_id = w.id AND ends_at > asked.first AND starts_at < asked.last)
    FROM unnest($1::text[], $2::timestamptz[], $3::timestamptz[])
         WITH ORDINALITY AS asked(merchant_id, first, last, n)
    JOIN workers w ON w.merchant_id = asked.merchant_id
"""
# The bookings that hold a worker's time in a period. Each place takes an SQL expression.
RESERVED_DURING = """
    SELECT booking_id FROM reservations
    WHERE worker_id = {worker} AND ends_at > {first} AND starts_at < {last}
      AND starts_at >= coalesce((SELECT max(starts_at) FROM reservations
                                 WHERE worker_id = {worker} AND starts_at < {first}), {first})
"""


class Period(NamedTuple):
    merchant_id: str
    start: datetime
    end: datetime


async def read_diaries(
    conn: Conn, periods: Iterable[Period], now: datetime | None, *along: Query[Any]
) -> dict[Period, list[Diary]]:
    """One statement for all, and for `along`. To reserve by it, hold the merchants' locks.

    With no `now`, they are as planned, whatever has overrun.
    """
    found: dict[Period, list[Diary]] = {period: [] for period in periods}
    if not (found or along):
        return found
    in_order = list(found.values())
    columns = ([period[n] for period in found] for n in range(len(Period._fields)))
    await read_together(conn, asked := Query(lambda *row: row, _DIARIES, *columns, now), *along)
    for n, *worker, reserved, leave in asked.rows:
        slots = [Slot(id, start, end, Location(lat, lng)) for id, start, end, lat, lng in reserved]
        in_order[n - 1].append(Diary(Worker(*worker), slots, leave))
    return found


async def diaries_in(conn: Conn, period: Period, now: datetime | None) -> list[Diary]:
    return (await read_diaries(conn, [period], now))[period]
