"""An operator runs the mall and its money in the console."""

from playwright.async_api import expect

from tests.browser.devices import go, press

EVERY_CLAUSE = """async () => {
  const { TESTS, readCondition, writeCondition } =
    await import("/static/operator/mall/rule-conditions.js");
  return Object.entries(TESTS).map(([test, [, kind]]) => {
    const value = { money: 1, number: 1 }[kind] ?? (kind && 'a "$&" && (b|\\\\');
    const written = writeCondition({ match: "all", clauses: [{ test, value }] });
    const [read] = readCondition(written).clauses;
    return [written, read.test === test && read.value === value];
  });
}"""


async def fill_in(within, values):
    for label, value in values.items():
        await within.get_by_label(label, exact=True).fill(value)


async def answer(page, button, values=None):
    """Fills the open dialog in, and waits until it has done its work."""
    dialog = page.get_by_role("dialog")
    await fill_in(dialog, values or {})
    await press(dialog, button)
    await expect(dialog).to_have_count(0)


async def test_a_product_is_sold_recommended_and_shipped_and_money_goes_out(mall, devices):
    admin = mall.admin
    booking = await mall.sold(20000)
    await mall.settle()
    withdrawal = await mall.withdraw(5000)
    page = await devices.open("operator", admin, at="/products")
    main, dialog = page.get_by_role("main"), page.get_by_role("dialog")

    await press(main, "New product")
    named = {"Name": "Bin bags (XL)", "Category": "supplies", "SKU name": "30 bags"}
    await answer(page, "Save", named | {"Price": "19.99", "Stock": "40"})
    [product] = await admin.items("/v1/products")
    [sku] = product["skus"]
    assert (product["name"], sku["price"], sku["available"]) == ("Bin bags (XL)", 1999, 40)
    [order] = (await mall.bought(mall.goods(sku, 3)))["orders"]
    await mall.bought(mall.goods(sku))
    await mall.node.parts.outbox.drain()

    await go(page, "/recommendations/new")
    await main.get_by_role("radio", name="A mall order is paid").check()
    for test, value in [
        ("A product's name contains", "(xl)"),
        ("The order's total is at least", "50"),
    ]:
        await press(main, "Add a condition")
        await main.get_by_label("Condition", exact=True).last.select_option(label=test)
        await fill_in(main, {test: value})
    await main.get_by_label("Category", exact=True).select_option("supplies")
    await fill_in(main, {"Name": "Bulk buyers", "Message": "Stock up.", "Coupon": "5"})
    await press(main, "Try it")
    findings = ["Events tried2", "Met the condition1", "Would have fired1", "Coupons given¥5.00"]
    await expect(main.locator(".stat")).to_have_text(findings)
    await press(main, "Save")
    await press(main, "Switch on")
    await answer(page, "Switch on")
    await expect(main.get_by_label("A product's name contains")).to_have_value("(xl)")
    [rule] = [one for one in await admin.items("/v1/recommendation-rules") if one["enabled"]]
    assert rule["condition"] == (
        r'products.exists(name, name.matches("(?i)\\(xl\\)")) && total >= 5000'
    )
    assert (rule["action"]["category"], rule["action"]["coupon"]) == ("supplies", 500)
    tried = {name: rule[name] for name in ("name", "trigger", "action")}
    for condition, reads_back in await page.evaluate(EVERY_CLAUSE):
        trial = await admin.post("/v1/recommendation-trials", **tried, condition=condition)
        assert (reads_back, trial["failed"]) == (True, 0), condition

    await go(page, "/orders")
    await press(main.get_by_role("row").filter(has_text="× 3"), "Ship")
    await answer(page, "Ship", {"Tracking number": "SF1024", "Carrier": "SF Express"})
    shipped = await admin.get(f"/v1/goods-orders/{order['id']}")
    assert (shipped["state"], shipped["tracking_number"]) == ("shipped", "SF1024")

    await go(page, f"/bookings/{booking['id']}")
    await press(main, "Refund")
    await fill_in(dialog, {"Amount": "40.10", "Reason": "A window was missed."})
    await expect(dialog).to_contain_text("¥40.10 goes back")
    await answer(page, "Refund")
    await expect(main.get_by_text("A window was missed.")).to_be_visible()
    assert await mall.standing(booking["payment"]) == ("paid", 20000, 4010)

    await go(page, "/withdrawals")
    name = (await admin.get(f"/v1/merchants/{mall.merchant.id}"))["name"]
    await press(main.get_by_role("row").filter(has_text=name), "Approve")
    await expect(dialog).to_contain_text("¥50.00")
    await answer(page, "Approve")
    assert (await admin.get(f"/v1/withdrawals/{withdrawal['id']}"))["state"] == "paid"
    assert await mall.balance() == (0, 20000 - 4010 - 1599 - 5000, 0)
