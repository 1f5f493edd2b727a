"""What becomes of a goods order: it is shipped and received, or cancelled before it leaves."""

from datetime import timedelta

from core.actors import SYSTEM, Actor
from core.audit import audit
from core.fields import Input, Name
from core.notices import Inbox, post
from core.transactions import Tx
from ledger.mall import wordings
from ledger.mall.goods_order import GOODS_ORDERS, GoodsOrder, read_order
from ledger.mall.lines import lines_of_order
from ledger.mall.recommendations.occasions import basket_of, note_occasion
from ledger.mall.stock import restock
from ledger.money.parts import complete_part
from ledger.money.refund import Refund
from ledger.money.refunds import NewRefund, refund_charge
from ledger.money.voiding import CallingOff, void_charge

# A timer, keyed by the order's id.
RECEIVE_BY = "goods_order.receive_by"


class Shipping(Input):
    """What the platform delivers itself may have no tracking number."""

    tracking_number: Name | None = None
    carrier: Name | None = None


class CancellingGoods(CallingOff):
    """With `platform_fault`, which is for staff, the customer keeps this part of the coupon."""


async def ship(tx: Tx, actor: Actor, id: str, how: Shipping) -> GoodsOrder:
    order = await read_order(tx.conn, actor, id, lock=True)
    order.require("paid")
    order.state, order.shipped_at = "shipped", tx.now()
    order.receive_by = order.shipped_at + timedelta(days=tx.settings.receive_days)
    tx.set_timer(RECEIVE_BY, id, order.receive_by)
    return await _track(tx, actor, order, how, "goods_order.shipped")


async def correct_tracking(tx: Tx, actor: Actor, id: str, how: Shipping) -> GoodsOrder:
    order = await read_order(tx.conn, actor, id, lock=True)
    order.require("shipped")
    return await _track(tx, actor, order, how, "goods_order.tracking_changed")


async def receive(tx: Tx, actor: Actor, id: str) -> GoodsOrder:
    order = await read_order(tx.conn, actor, id, lock=True)
    order.require("shipped")
    await _receive(tx, actor, order)
    return order


async def receive_by_time(tx: Tx, id: str) -> None:
    order = await GOODS_ORDERS.get(tx.conn, id, lock=True)
    if order.state == "shipped":
        await _receive(tx, SYSTEM, order)


async def cancel_goods(tx: Tx, actor: Actor, id: str, wish: CancellingGoods) -> GoodsOrder:
    is_our_fault = wish.is_our_fault(actor)
    order = await read_order(tx.conn, actor.standing_in(wish.customer_id), id, lock=True)
    order.require("paid")
    order.state = "cancelled"
    await GOODS_ORDERS.update(tx.conn, order)
    await void_charge(tx, order.charge_id, wish.reason, is_our_fault=is_our_fault)
    await audit(tx, actor, "goods_order.cancelled", id, wish)
    if actor.is_operator:
        inbox = Inbox("customer", order.customer_id)
        await post(tx, [wordings.GOODS_CANCELLED.to(inbox, id, reason=wish.reason or "")])
    await restock(tx, await lines_of_order(tx.conn, order.checkout_id, id))
    return order


async def refund_goods(tx: Tx, actor: Actor, id: str, wish: NewRefund) -> Refund:
    """Money back without the goods coming back."""
    wish.check()
    order = await read_order(tx.conn, actor, id, lock=True)
    return await refund_charge(tx, actor, order.charge_id, wish)


async def _track(tx: Tx, actor: Actor, order: GoodsOrder, how: Shipping, deed: str) -> GoodsOrder:
    order.carrier, order.tracking_number = how.carrier, how.tracking_number
    await GOODS_ORDERS.update(tx.conn, order)
    await audit(tx, actor, deed, order.id, how)
    tracking = " ".join(filter(None, (how.carrier, how.tracking_number)))
    inbox = Inbox("customer", order.customer_id)
    await post(tx, [wordings.SHIPPED.to(inbox, order.id, tracking, tracking=tracking)])
    return order


async def _receive(tx: Tx, actor: Actor, order: GoodsOrder) -> None:
    order.state, order.received_at = "received", tx.now()
    await GOODS_ORDERS.update(tx.conn, order)
    await audit(tx, actor, "goods_order.received", order.id)
    await complete_part(tx, order.charge_id)
    basket = basket_of(await lines_of_order(tx.conn, order.checkout_id, order.id), order.address)
    await note_occasion(tx, "goods_received", order.id, order.customer_id, basket)
