"""Goods orders: shipping, receipt, cancellation and returns."""

from itertools import permutations

import pytest


async def tries(mall, action, order, **body):
    return await mall.customer.outcome(f"POST /v1/goods-orders/{order['id']}/{action}", **body)


async def test_goods_are_shipped_and_then_received_by_time(mall):
    [order] = (await mall.bought(mall.goods(await mall.sku(1999))))["orders"]
    assert (
        await tries(mall, "receive", order) == await tries(mall, "returns", order) == "wrong_state"
    )
    await mall.on_goods("ship", order, carrier="SF", tracking_number="SF123")
    assert await mall.notices(mall.customer, order, "text", language="en") == [
        "Your order has been shipped. SF SF123"
    ]
    assert await tries(mall, "cancel", order) == "wrong_state"
    await mall.advance(days=10)
    assert (await mall.customer.get(f"/v1/goods-orders/{order['id']}"))["state"] == "received"
    assert (await mall.wallet())["points"] == 9
    await mall.advance(days=7)
    assert await tries(mall, "returns", order) == "too_late"
    await mall.set(return_days=8)
    assert await tries(mall, "returns", order) == "ok"

    await mall.set(receive_days=1)
    [order] = (await mall.bought(mall.goods(await mall.sku())))["orders"]
    await mall.on_goods("ship", order)
    await mall.advance(days=1)
    assert await tries(mall, "receive", order) == "wrong_state"


@pytest.mark.parametrize("turns", list(permutations(range(3)))[1::2])
async def test_three_lines_that_share_a_coupon_are_returned_for_exactly_what_was_paid(mall, turns):
    skus = [await mall.sku() for _ in range(3)]
    paid = await mall.bought(*map(mall.goods, skus), coupon_id=await mall.coupon(amount=1000))
    order = await mall.delivered(paid["orders"][0])
    refunds = {}
    for n in turns:
        assert await mall.coupons() == [(1000, "used")]
        refunds[n] = (await mall.send_back(order, mall.goods(skus[n])))["refunded"]
    assert refunds == {0: 666, 1: 667, 2: 667}
    assert (await mall.coupons(), await mall.accounts()) == ([(1000, "available")], {})


async def test_units_come_back_one_by_one_with_their_cash_and_points(mall):
    await mall.earn_points(100)
    mop = await mall.sku(10000)
    [order] = (await mall.bought(mall.goods(mop, 3), points=100))["orders"]
    await mall.delivered(order)
    await mall.settle()
    assert (await mall.wallet())["points"] == 149

    assert (await mall.send_back(order, mall.goods(mop), restock=False))["refunded"] == 9966
    assert ((await mall.wallet())["points"], await mall.available(mop)) == (33 + 99, 7)
    assert await tries(mall, "returns", order, items=[mall.goods(mop, 3)]) == "wrong_state"
    asked = await mall.on_goods("returns", order, mall.customer)
    assert await tries(mall, "returns", order) == "wrong_state"
    await mall.admin.post(f"/v1/returns/{asked['id']}/reject", reason="It never came.")
    assert await mall.admin.outcome(f"POST /v1/returns/{asked['id']}/accept") == "wrong_state"
    assert (await mall.send_back(order))["refunded"] == 19934
    assert ((await mall.wallet())["points"], await mall.available(mop)) == (100, 9)
    assert "goods_sales" not in await mall.accounts()


async def test_a_parcel_that_is_sent_back_unopened_is_never_received(mall):
    paid = await mall.bought(mall.goods(await mall.sku()))
    [order] = paid["orders"]
    await mall.on_goods("ship", order)
    await mall.on_goods("refunds", order, amount=300, reason="Late.")
    assert (await mall.send_back(order))["refunded"] == 700
    await mall.advance(days=10)
    assert (await mall.customer.get(f"/v1/goods-orders/{order['id']}"))["state"] == "returned"
    assert ((await mall.wallet())["points"], await mall.accounts()) == (0, {})
