"""The operators' console: a day's dispatching, and every screen for every member of staff."""

import asyncio

from playwright.async_api import expect

from tests.browser.devices import go, press

MARKUP = "<img src=x> Homes"
TOUR_WITHIN_S = 120

# The tour runs within the page, since a round trip for each step would take most of the time.
TOUR = """async (paths) => {
  const faults = [];
  let underWay = 0;
  const { api } = await import("/static/kit/index.js");
  const send = api.send.bind(api);
  api.send = (method, path, options) => {
    underWay += 1;
    const reply = send(method, path, options).finally(() => (underWay -= 1));
    reply.catch(({ status }) => [400, 403, 422].includes(status) && faults.push(path));
    return reply;
  };
  const all = (selector) => [...document.querySelectorAll(`main ${selector}`)];
  for (const path of paths) {
    location.hash = path;
    await new Promise((drawn) => addEventListener("hashchange", drawn, { once: true }));
    do await new Promise((later) => setTimeout(later, 10));
    while (underWay || all(".loading").length);
    if (!all("h1").length) faults.push(`${path} is no screen`);
    faults.push(...all("[role=alert]").map((alert) => `${path}: ${alert.textContent}`));
  }
  return faults;
}"""


async def visit_every_screen(page, *more):
    """Returns the paths in the navigation. No screen may ask for what its reader is refused."""
    links = page.locator("nav a")
    await expect(links.first).to_be_visible()
    paths = await links.evaluate_all("all => all.map((link) => link.hash.slice(1))")
    assert await asyncio.wait_for(page.evaluate(TOUR, [*paths, *more]), TOUR_WITHIN_S) == []
    return set(paths)


async def test_staff_run_a_city_from_the_console_each_within_their_role(scene, devices):
    merchant = await scene.add_merchant(name=MARKUP, auto_assign=True)
    booking = await scene.confirmed(merchant)
    waiting = await scene.book("09:00", 0)
    page = await devices.open("operator", scene.admin)
    dialog = page.get_by_role("dialog")

    await expect(page.locator(".map-label")).to_have_text(MARKUP)
    await expect(page.locator(".city-map .visit")).to_have_count(2)
    await expect(page.get_by_role("link", name="Nobody has taken it")).to_have_attribute(
        "href", f"#/bookings/{waiting['id']}"
    )

    await go(page, "/bookings")
    await page.get_by_role("searchbox").fill(booking["customer"]["phone"])
    await press(page, "Find")
    await page.get_by_role("link", name="Tomorrow 10:00").click()
    await press(page, "Move")
    await press(dialog, "14:00")
    await press(dialog, "Move")
    await expect(page.get_by_role("heading", name="Tomorrow 14:00")).to_be_visible()
    assert (await scene.read(booking))["start"] == scene.at("14:00", 1)

    await press(page, "Push again")
    await expect(page.get_by_role("cell", name="Pushed again")).to_be_visible()

    await press(page, "Cancel")
    await dialog.get_by_label("Our fault").check()
    await press(dialog, "Cancel the booking")
    await expect(page.get_by_role("button", name="Rebook")).to_be_visible()
    assert await scene.last_change(booking) == ("admin", "confirmed", "cancelled")

    await go(page, "/shops")
    await press(page, "Change many shops")
    await dialog.get_by_label("Maintenance").check()
    await dialog.get_by_label("All of Shanghai").check()
    await press(dialog, "Start")
    await expect(page.get_by_role("link", name=f"{MARKUP} Changed")).to_be_visible()
    shop = f"/v1/merchants/{merchant.id}/shop"
    assert (await merchant.get(shop))["state"] == "maintenance"
    await press(page, "Roll back")
    await press(dialog, "Roll back")
    await expect(page.get_by_text("Rolled back")).to_be_visible()
    assert (await merchant.get(shop))["state"] == "open"

    await go(page, f"/merchants/{merchant.id}")
    await page.get_by_role("button", name="Contact details").first.click()
    await dialog.get_by_label("Phone for texts").fill("13900000009")
    await press(dialog, "Save")
    await expect(dialog).to_have_count(0)
    assert (await merchant.get("/v1/me/contact"))["phone"].endswith("13900000009")

    # One worker for two visits at once: one is assigned by hand, and a new worker gets the other.
    both = waiting, await scene.book("09:00", 0)
    await go(page, "/planning")
    await press(page, "See why")
    await press(dialog, "Assign")
    await press(dialog.last, "Assign")
    await expect(dialog).to_have_count(0)
    await expect(page.get_by_role("button", name="Apply plan")).to_be_disabled()
    assert sorted([await scene.state(one) for one in both]) == ["grabbed", "pooled"]
    await scene.add_worker(merchant)
    await press(page, "Plan again")
    await press(page, "Apply plan")
    await press(dialog, "Assign")
    await expect(page.get_by_text("Nobody is waiting")).to_be_visible()
    assert [await scene.state(one) for one in both] == ["grabbed", "grabbed"]

    await go(page, "/tasks")
    await press(page.locator(".list-row", has_text="Tidy up"), "Run now")
    await expect(page.get_by_text("Tidy up: done")).to_be_visible()
    assert [one["subject"] for one in await scene.admin.items("/v1/audit", noun="task")] == ["tidy"]

    pages = [f"/bookings/{one['id']}" for one in (booking, waiting)] + [f"/merchants/{merchant.id}"]
    customer = f"/customers/{scene.customer.id}"

    async def as_staff(role, *more, **device):
        own = await devices.open("operator", await scene.sign_in(role, role), **device)
        return await visit_every_screen(own, *pages, *more)

    admin = await visit_every_screen(page, *pages, customer, "/inbox")
    support = await as_staff("support", customer, f"{customer}/book", language="zh")
    finance = await as_staff("finance")
    assert {"/customers", "/failed-pushes"} <= support - finance
    assert {"/withdrawals", "/tasks"} <= finance - support
    assert {"/audit", "/parked", "/staff", "/webhooks", "/clock"} <= admin - support - finance
