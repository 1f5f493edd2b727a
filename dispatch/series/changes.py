"""What a customer does with a series: begin it, skip a turn, and change or end the rest."""

from datetime import datetime, timedelta
from typing import Annotated

from msgspec import UNSET, Meta, UnsetType, field

from core.actors import Actor
from core.audit import audit
from core.fields import Id, Input, Money, Note, Time, utc
from core.refusals import Code, Refusal, invalid
from core.transactions import Tx
from dispatch.bookings.book import NewBooking, draft
from dispatch.bookings.booking import BOOKINGS
from dispatch.bookings.cancel import Cancelling, cancel
from dispatch.series.booking_ahead import book_ahead, book_turn, horizon
from dispatch.series.series import SERIES, TURNS, Series, Turn, read_series
from dispatch.series.turns import Every
from ledger.directory.addresses import Address
from ledger.directory.customers import CUSTOMERS
from ledger.mall.passes import Visit, next_visit

_MOST_PER_CUSTOMER = 200
_SKIP_AHEAD = timedelta(days=2 * 366)


class NewSeries(Input):
    """`start` is the first visit. With `pass_id`, each visit draws on it while it lasts."""

    service_id: Id
    start: Time
    every: Every
    address: Address
    note: Note | None = None
    merchant_id: Id | None = None
    pass_id: Id | None = None
    customer_id: Id | None = None


class Skipping(Input):
    """`planned` names the turn. With `fee`, it is refused if cancelling would cost more."""

    planned: Time
    fee: Money | None = None


class Ending(Input, kw_only=True):
    """Visits from `from` on, or from now, are cancelled. One that would cost a fee stays."""

    version: Annotated[int, Meta(ge=0, lt=2**31)] | None = None
    since: Time | None = field(default=None, name="from")


class SeriesChange(Ending, kw_only=True):
    """They are then booked anew. Absent fields stay; `start` is the first visit at the new time."""

    start: Time | None = None
    every: Every | None = None
    address: Address | None = None
    note: Note | UnsetType | None = UNSET
    pass_id: Id | UnsetType | None = UNSET


async def begin_series(tx: Tx, actor: Actor, new: NewSeries) -> Series:
    """Whatever refuses its first visit refuses the series."""
    customer_id = actor.acting_as("customer", new.customer_id)
    await CUSTOMERS.get(tx.conn, customer_id, lock=True)
    sql = "SELECT count(*) FROM series WHERE customer_id = $1 AND state = 'active'"
    if await tx.conn.fetchval(sql, customer_id) >= _MOST_PER_CUSTOMER:
        raise Refusal(Code.WRONG_STATE, f"A customer has at most {_MOST_PER_CUSTOMER} series.")
    wish = NewBooking(new.service_id, new.start, new.address, new.note, new.merchant_id)
    wish.pass_id, wish.customer_id = new.pass_id, customer_id
    first = await draft(tx, actor, wish)
    series = Series.like(first, new.every)
    await _check_pass(tx, series)
    await SERIES.insert(tx.conn, series)
    if first.starts_at <= horizon(tx):
        await book_turn(tx, actor, series, first)
    await book_ahead(tx, series)
    return series


async def skip_turn(tx: Tx, actor: Actor, id: str, wish: Skipping) -> Series:
    """A turn that has its booking is skipped by cancelling that."""
    planned = utc(wish.planned, "planned")
    series = await read_series(tx.conn, actor, id, lock=True)
    for turn in await TURNS.select(tx.conn, "WHERE series_id = $1 AND planned = $2", id, planned):
        if turn.booking_id:
            how = Cancelling("Skipped.", wish.fee, customer_id=series.customer_id)
            await cancel(tx, actor, turn.booking_id, how)
        return series
    _require_active(series)
    if planned > tx.now() + _SKIP_AHEAD:
        raise invalid("planned", "a visit can be skipped up to two years ahead")
    if planned < series.next_start or next(series.turns(planned)) != planned:
        raise invalid("planned", "the series has no visit to come at that time")
    await TURNS.insert(tx.conn, Turn(id, planned))
    return series


async def change_series(tx: Tx, actor: Actor, id: str, change: SeriesChange) -> Series:
    """Whatever refuses the first of the new visits leaves the series as it was."""
    start = change.start and utc(change.start, "start")
    series, since = await _give_up_the_rest(tx, actor, id, change)
    if change.address is not None:
        if change.address.city_id != series.city_id:
            raise invalid("address.city_id", "a series stays in its city")
        series.address, series.district = change.address.text, change.address.district
        series.lat, series.lng = change.address.location.lat, change.address.location.lng
    if change.note is not UNSET:
        series.note = change.note
    if change.pass_id is not UNSET:
        series.pass_id = change.pass_id

    decided = await TURNS.select(tx.conn, "WHERE series_id = $1 AND planned >= $2", id, tx.now())
    taken = {turn.planned for turn in decided}
    series.next_start = start or next(at for at in series.turns(since) if at not in taken)
    if start or change.every not in (None, series.every):
        series.first_start, series.every = series.next_start, change.every or series.every
    first = await draft(tx, actor, series.wish(series.next_start))
    await _check_pass(tx, series)
    if first.starts_at <= horizon(tx) and first.starts_at not in taken:
        await book_turn(tx, actor, series, first)
    await book_ahead(tx, series)
    await audit(tx, actor, "series.changed", id, {"from": since})
    return series


async def end_series(tx: Tx, actor: Actor, id: str, ending: Ending) -> Series:
    series, since = await _give_up_the_rest(tx, actor, id, ending)
    series.state = "ended"
    await SERIES.update(tx.conn, series)
    await audit(tx, actor, "series.ended", id, {"from": since})
    return series


async def _give_up_the_rest(tx: Tx, actor: Actor, id: str, rest: Ending) -> tuple[Series, datetime]:
    """Frees the turns from the given time on, but those that were skipped or must stay."""
    since = max(tx.now(), utc(rest.since or tx.now(), "from"))
    series = await read_series(tx.conn, actor, id, lock=True)
    _require_active(series)
    if rest.version not in (None, series.version):
        raise Refusal(Code.VERSION_CONFLICT, f"The series is now at version {series.version}.")
    # The turns before it would be lost, since they have no bookings yet.
    if since > series.next_start:
        raise invalid("from", f"must not be after {series.next_start.isoformat()}")
    series.version += 1
    free = Cancelling("The series was changed or ended.", 0, customer_id=series.customer_id)
    cancelled = []
    for visit in await BOOKINGS.select(
        tx.conn,
        """WHERE id IN (SELECT booking_id FROM series_visits WHERE series_id = $1)
           AND starts_at >= $2 AND state <> 'cancelled' ORDER BY id""",
        id,
        since,
    ):
        try:
            async with tx.savepoint():
                cancelled.append((await cancel(tx, actor, visit.id, free)).id)
        except Refusal as refusal:
            if refusal.code not in (Code.PRICE_CHANGED, Code.WRONG_STATE):
                raise
    await tx.conn.execute(
        """DELETE FROM series_visits WHERE series_id = $1
           AND (booking_id = ANY($2) OR (refused IS NOT NULL AND planned >= $3))""",
        id,
        cancelled,
        since,
    )
    return series, since


async def _check_pass(tx: Tx, series: Series) -> None:
    if series.pass_id:
        is_direct = series.merchant_id is not None
        visit = Visit(series.customer_id, series.service_id, series.next_start, is_direct)
        await next_visit(tx, series.pass_id, visit, lock=False)


def _require_active(series: Series) -> None:
    if series.state != "active":
        raise Refusal(Code.WRONG_STATE, "The series has ended.")
