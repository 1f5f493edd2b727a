"""Every screen that an app's links lead to opens with no error, and shows markup as text."""

import asyncio
import re

from tests.kit.scene import CENTRE

# A screen may load in several steps, so it has settled when two frames pass with nothing under way.
WATCH = """async () => {
  const { api, go } = await import("kit");
  const send = api.send.bind(api);
  let calls = 0;
  api.send = (method, path, options) => {
    if (path.endsWith("/progress")) return send(method, path, options);
    calls += 1;
    return send(method, path, options).finally(() => (calls -= 1));
  };
  window.visit = go;
  window.read = async () => {
    const deadline = performance.now() + 45_000;
    for (let quiet = 0; quiet < 2; ) {
      if (performance.now() > deadline) throw new Error(`${location} never finished loading`);
      await new Promise(requestAnimationFrame);
      quiet = calls || document.querySelector("main .loading") ? 0 : quiet + 1;
    }
    const all = (selector) => [...document.querySelectorAll(selector)];
    return {
      text: document.body.textContent,
      links: all("a[href^='#/']").map(({ hash }) => hash.slice(1)),
      faults: all("[data-injected], main .note[role=alert]").map(({ outerHTML }) => outerHTML),
    };
  };
}"""


def markup(name):
    return f"\"'><img src=x onerror=alert(1) data-injected>{name}&amp;"


async def walk(page, starts):
    """All the text of the screens and their tabs. Of links that differ by an id, it takes one."""
    waiting, shapes, texts = [*starts, "/"], set(), []
    await page.evaluate(WATCH)

    async def read():
        screen = await page.evaluate("read()")
        assert not screen["faults"], page.url
        texts.append(screen["text"])
        for link in screen["links"]:
            shape = re.sub(r"/[a-z]+_\w+|\?.*", "/", link)
            if shape not in shapes:
                shapes.add(shape)
                waiting.append(link)

    while waiting:
        await page.evaluate("path => visit(path)", waiting.pop(0))
        await read()
        tabs = page.get_by_role("tablist").first.get_by_role("tab")
        for index in range(1, await tabs.count()):
            await tabs.nth(index).dispatch_event("click")
            await read()
    return " ".join(texts)


async def test_markup_in_every_name_note_and_address_shows_as_text(mall, devices):
    admin = mall.admin
    mall.city = await admin.post("/v1/cities", name=markup("city"), timezone="Asia/Shanghai")
    mall.service = await mall.add_service(name=markup("service"), category=markup("category"))
    mall.customer = await mall.add_customer(name=markup("customer"))
    firm = await mall.add_merchant(workers=0, name=markup("merchant"))
    worker = await mall.add_worker(firm, name=markup("worker"))
    place = {"text": markup("street"), "district": markup("district"), "location": CENTRE}
    address = {"city_id": mall.city["id"], **place}
    await mall.customer.post(
        f"/v1/customers/{mall.customer.id}/addresses", address=address, label=markup("label")
    )
    await mall.bought(mall.goods(await mall.sku(name=markup("product"))), address=address)
    visit = {"address": address, "note": markup("note")}
    done = await mall.confirmed(firm, "09:00", 0, **visit)
    await mall.jump_to("09:00")
    await worker.do("start", done)
    await worker.do("extras", done, description=markup("extra"), amount=100)
    await worker.do("finish", done)
    await mall.pay(done)
    await mall.customer.do("rating", done, stars=4, comment=markup("comment"))
    await mall.customer.do("complaints", done, text=markup("complaint"))
    ahead = await mall.confirmed(firm, "14:00", 0, **visit)
    await mall.book(**visit)

    everybody = ["service", "street", "district", "note"]
    readers = {
        "customer": (mall.customer, ["customer", "merchant", "label", "product"]),
        "merchant": (firm, ["customer", "merchant", "worker", "comment"]),
        "worker": (worker, ["customer", "worker", "extra"]),
        "operator": (admin, ["customer", "merchant", "worker", "city", "product", "complaint"]),
    }

    async def check(app, reader, names):
        page = await devices.open(app, reader)
        await page.get_by_role("navigation").wait_for()
        if app == "operator":
            await page.get_by_label("City", exact=True).first.select_option(mall.city["id"])
        screens = "jobs" if app == "worker" else "bookings"
        text = await walk(page, [f"/{screens}/{booking['id']}" for booking in (done, ahead)])
        assert not [name for name in everybody + names if markup(name) not in text], app

    await asyncio.gather(*(check(app, *rest) for app, rest in readers.items()))
