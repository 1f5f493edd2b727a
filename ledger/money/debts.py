"""Charges that stay unpaid: the reminder, the bar on booking, and writing them off."""

from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from core.actors import Actor
from core.audit import audit
from core.database import Conn
from core.fields import Input, Line
from core.notices import Inbox, post
from core.paging import Page, Paging
from core.queries import Query
from core.refusals import Code, Refusal
from core.settings import Settings
from core.transactions import Tx
from ledger.money import wordings
from ledger.money.bookkeeping import book_change
from ledger.money.charges import CHARGE_CLEARED, CHARGES, Bearer, Charge

# A timer, keyed by the charge's id.
OVERDUE = "charge.overdue"

# Within the condition of the index `charges_due`.
_OWED = "state = 'due' AND kind <> 'top_up' AND kind <> 'checkout'"


class WritingOff(Input):
    """If the platform bears it, the merchant is paid as if the customer had."""

    bearer: Bearer
    reason: Line


class Debt(Struct):
    booking_id: str
    customer_id: str
    merchant_id: str | None
    amount: int
    due_at: datetime | None


def _overdue_before(now: datetime, settings: Settings) -> datetime:
    return now - timedelta(hours=settings.unpaid_hours)


def overdue_orders(customer_id: str, now: datetime, settings: Settings) -> Query[str]:
    """The id of one, if there is any."""
    return Query(
        str,
        f"SELECT order_id FROM charges WHERE {_OWED} AND customer_id = $1 AND due_at <= $2 LIMIT 1",
        customer_id,
        _overdue_before(now, settings),
    )


def require_no_debt(overdue_ids: list[str]) -> None:
    if overdue_ids:
        raise Refusal(Code.UNPAID_BALANCE, f"Please pay for the booking {overdue_ids[0]} first.")


async def remind_debtor(tx: Tx, id: str) -> None:
    charge = await CHARGES.get(tx.conn, id)
    if charge.state == "due":
        amount = wordings.money(charge.owed, tx.settings)
        inbox = Inbox("customer", charge.customer_id)
        await post(tx, [wordings.UNPAID.to(inbox, charge.order_id, id, amount=amount)])


async def write_off(tx: Tx, actor: Actor, id: str, wish: WritingOff) -> Charge:
    before = await CHARGES.get(tx.conn, id, lock=True)
    if before.state != "due":
        raise Refusal(Code.WRONG_STATE, "Nothing is owed.")
    after = replace(before, state="written_off", paid_by=wish.bearer)
    if after.kind == "cancel_fee":
        after.completed_at = tx.now()
    await book_change(tx, before, after, "write_off", id)
    await audit(tx, actor, "charge.written_off", after.order_id, wish)
    tx.emit(CHARGE_CLEARED, after.order_id)
    return after


async def list_debts(conn: Conn, paging: Paging, now: datetime, settings: Settings) -> Page[Debt]:
    overdue = {f"{_OWED} AND due_at <= {{}}": _overdue_before(now, settings)}
    page = await CHARGES.page(conn, paging, overdue)
    debts = [Debt(c.order_id, c.customer_id, c.merchant_id, c.owed, c.due_at) for c in page.items]
    return Page(debts, page.next)
