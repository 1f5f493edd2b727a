"""Recommendation rules: when they fire, what they are credited with, and trials of them."""

import asyncio
from datetime import date

from ledger.mall.recommendations.firing import fire_rules
from tests.kit.races import Gate

RULES = "/v1/recommendation-rules"
SUPPLIES, MITES, MEMBERSHIP = "rul_0_supplies", "rul_1_mites", "rul_2_membership"


async def write(mall, condition="true", action=None, **fields):
    usual = {"name": "More", "trigger": "checkout_paid", "enabled": True}
    action = {"text": "Try this."} | (action or {"category": "tools"})
    return (await mall.admin.post(RULES, condition=condition, action=action, **usual | fields))[
        "id"
    ]


async def enable(mall, *ids):
    for id in ids:
        await mall.admin.put(f"{RULES}/{id}", enabled=True)


async def read(mall, id, *fields):
    await mall.node.parts.outbox.drain()
    rule = await mall.admin.get(f"{RULES}/{id}")
    return tuple(rule[name] for name in fields or ("fired", "orders", "sales"))


async def suggested(mall):
    await mall.node.parts.outbox.drain()
    return await mall.customer.items(f"/v1/customers/{mall.customer.id}/recommendations")


async def buy(mall, sku, **fields):
    """Its first order, once the rules have seen the checkout."""
    paid = await mall.bought(mall.goods(sku), **fields)
    await mall.node.parts.outbox.drain()
    return paid["orders"][0]


def fire_on(node, occasion_id):
    return fire_rules(node.parts.transactions, node.parts.conditions, occasion_id)


async def test_a_cleaning_brings_a_coupon_that_is_good_only_for_supplies(mall):
    await mall.sold()
    assert await suggested(mall) == []
    await enable(mall, SUPPLIES)
    await mall.admin.put(f"/v1/services/{mall.service['id']}", category="repair")
    await mall.sold()
    await mall.admin.put(f"/v1/services/{mall.service['id']}", category="cleaning")
    unpaid = await mall.owed()
    assert await suggested(mall) == []

    await mall.pay(unpaid)
    [made] = await suggested(mall)
    assert await mall.notices(mall.customer, made, "text", language="zh") == [made["text_zh"]]
    coupon = {"coupon_id": made["coupon_id"]}
    drill, mop = await mall.sku(3000, category="tools"), await mall.sku(3000)
    assert await mall.tries_to_check_out(mall.goods(drill), **coupon) == "coupon_unavailable"
    order = await buy(mall, mop, **coupon)
    assert await read(mall, SUPPLIES) == (1, 1, 2000)
    await mall.on_goods("cancel", order)
    assert await read(mall, SUPPLIES) == (1, 0, 0)


async def test_a_mite_vacuum_suggests_the_visit_which_is_credited_until_it_is_cancelled(mall):
    await enable(mall, MITES)
    removal = await mall.add_service(name="Mite removal", category="mite removal")
    await mall.add_merchant(service_ids=[removal["id"]])
    vacuum = await mall.sku(name="Mite Vacuum X1")
    await buy(mall, await mall.sku(name="Vacuum"))
    await mall.check_out(mall.goods(vacuum))
    await mall.bought(mall.goods(vacuum), mall.visit(service=removal))
    await mall.book(service_id=removal["id"])
    assert await read(mall, MITES) == (0, 0, 0)

    await buy(mall, vacuum)
    assert [(one["category"], one["coupon_id"]) for one in await suggested(mall)] == [
        ("mite removal", None)
    ]
    await mall.book()
    booking = await mall.book(service_id=removal["id"])
    assert await read(mall, MITES) == (1, 1, 0)
    await mall.customer.do("cancel", booking)
    assert await read(mall, MITES) == (1, 0, 0)

    await mall.jump_to("09:00", day=30)
    mall.customer = await mall.sign_in("customer", mall.customer.id)
    await mall.book(day=31, service_id=removal["id"])
    assert (await suggested(mall), await read(mall, MITES)) == ([], (1, 0, 0))


async def test_bin_bags_suggest_the_membership_only_when_kept_three_months_running(mall):
    await enable(mall, MEMBERSHIP)
    bags = await mall.sku(name="加厚垃圾袋")

    async def buy_in(month, day=15, clock="12:00"):
        await mall.jump_to(clock, (date(mall.monday.year + 1, month, day) - mall.monday).days)
        mall.customer = await mall.sign_in("customer", mall.customer.id)
        return await buy(mall, bags)

    await buy_in(1)
    await buy_in(3)
    await mall.on_goods("cancel", await buy_in(4))
    await buy_in(5, 31, "23:30")
    await buy_in(6, 1, "00:30")
    assert await read(mall, MEMBERSHIP) == (0, 0, 0)
    await buy_in(7)
    assert [one["category"] for one in await suggested(mall)] == ["membership"]

    await mall.admin.put(f"{RULES}/{MEMBERSHIP}", cap=5)
    [held] = (await mall.membership(60000))["orders"]
    await buy(mall, bags)
    await mall.book(start=await mall.from_now(days=1), pass_id=held["id"])
    assert await read(mall, MEMBERSHIP) == (1, 1, 60000)
    await mall.customer.post(f"/v1/passes/{held['id']}/refund")
    assert await read(mall, MEMBERSHIP) == (1, 1, 10000)


async def test_an_order_counts_for_the_coupon_it_spent_before_a_later_suggestion(mall):
    gives = await write(mall, action={"coupon": 500})
    suggests = await write(
        mall, action={"service_id": mall.service["id"]}, trigger="goods_received"
    )
    await mall.delivered(await buy(mall, await mall.sku()))
    coupon, _ = await suggested(mall)

    await mall.sold(10000, coupon_id=coupon["coupon_id"])
    await mall.bought(mall.visit(), mall.goods(await mall.sku()))
    assert (await read(mall, gives), await read(mall, suggests)) == ((1, 1, 9500), (1, 1, 10000))


async def test_an_event_fires_once_however_often_and_wherever_it_is_handled(mall, cluster):
    rule = await write(mall, action={"coupon": 500}, cap=100, enabled=False)
    await buy(mall, await mall.sku())
    await enable(mall, rule)
    id = await (await cluster.connect()).fetchval("SELECT id FROM occasions")
    nodes = [mall.node, await cluster.start_node()]

    await asyncio.gather(*(fire_on(node, id) for node in nodes * 2))
    await fire_on(mall.node, id)
    [made] = await suggested(mall)
    assert await mall.notices(mall.customer, made) == ["recommended"]
    assert await mall.coupons() == [(500, "available")]


async def test_two_events_at_once_on_two_nodes_do_not_exceed_the_cap(mall, cluster):
    rule, mop = await write(mall, enabled=False), await mall.sku()
    for _ in range(2):
        await buy(mall, mop)
    await enable(mall, rule)
    conn, nodes = await cluster.connect(), [mall.node, await cluster.start_node()]
    ids = [id for (id,) in await conn.fetch("SELECT id FROM occasions")]
    # Or one node would time out at the lock while the other starts its evaluator.
    await nodes[1].parts.conditions.check("true")

    gate = await Gate.shut(cluster, "recommendations")
    firing = asyncio.gather(*map(fire_on, nodes, ids))
    await gate.has_waiting(2)
    await gate.open()
    await firing
    assert len(await suggested(mall)) == 1


async def test_a_trial_changes_nothing_and_agrees_with_real_firing(mall):
    terms = {"action": {"coupon": 300}, "cap": 2, "cap_days": 3}
    live = await write(mall, "total >= 1000", **terms)
    cheap, dear = await mall.sku(999), await mall.sku(1000)
    neighbour, blocked = await mall.add_customer(), await mall.add_customer()
    for sku in (dear, cheap, dear, dear):
        await buy(mall, sku)
    await buy(mall, dear, by=neighbour)
    unpaid = await mall.check_out(mall.goods(dear), by=blocked)
    payment = await mall.begin_paying(unpaid)
    await mall.admin.post(f"/v1/customers/{blocked.id}/block")
    await mall.arrives(payment)
    await mall.advance(days=3)
    last = await mall.bought(mall.goods(dear))
    before = await suggested(mall), await mall.coupons()

    tried = await write(mall, "total >= 1000", enabled=False, **terms)
    trial = await mall.admin.get(f"{RULES}/{tried}/trial")
    counts = [trial[name] for name in ("events", "matched", "fired", "failed", "coupon_cost")]
    assert (counts, trial["examples"][-1]["order_id"]) == ([7, 6, 4, 0, 1200], last["id"])
    assert (await read(mall, live, "fired"), await read(mall, tried, "fired")) == ((4,), (0,))
    assert (await suggested(mall), await mall.coupons()) == before


async def test_a_rule_that_is_slow_only_on_a_real_event_is_switched_off(mall):
    forever = "[1, 2, 3, 4, 5, 6, 7, 8, 9].all(x, " * 9 + "true" + ")" * 9
    slow = await write(mall, f"total == 777 && {forever}", name="Slow")
    failing, sound = await write(mall, "products[1] == 'Mop'"), await write(mall)
    await buy(mall, await mall.sku(777))

    await mall.admin.put(f"{RULES}/{slow}", name="Too slow")
    enabled, fault = await read(mall, slow, "enabled", "fault")
    assert (enabled, "too slow" in fault) == (False, True)
    assert await mall.notices(mall.admin, {"id": slow}, "text", language="en") == [
        f"The recommendation rule “Slow” has been switched off: {fault}"
    ]
    assert fault in (await mall.admin.request("GET", f"{RULES}/{slow}/trial")).body["detail"]
    enabled, fault = await read(mall, failing, "enabled", "fault")
    assert (enabled, "out of bounds" in fault) == (True, True)
    assert (await mall.admin.get(f"{RULES}/{failing}/trial"))["fault"] == fault
    assert await read(mall, sound, "fired") == (1,)


async def test_while_they_are_switched_off_none_is_made_or_shown(mall):
    await write(mall, cap=5)
    sku = await mall.sku()
    await buy(mall, sku)
    await mall.set(recommendations_on=False)
    await buy(mall, sku)
    assert await suggested(mall) == []
    await mall.set(recommendations_on=True)
    assert len(await suggested(mall)) == 1
