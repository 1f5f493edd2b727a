"""The searches and lists that the operators' console is built on."""

from datetime import datetime, timedelta


def each(field, items):
    return [item[field] for item in items]


async def test_a_period_lists_bookings_by_start_across_pages_and_only_to_their_parties(scene):
    merchant = await scene.add_merchant()
    late, first, twin, early = [await scene.book(at) for at in ("18:00", "10:00", "10:00", "09:00")]
    await scene.book("10:00", 2)
    await merchant.do("grab", twin)
    day = {"from": scene.at("00:00", 1), "to": scene.at("00:00", 2)}

    async def found(caller=scene.admin, **query):
        pages = await caller.pages("/v1/bookings", limit=1, **query)
        return [one["id"] for page in pages for one in page]

    assert await found(**day) == each("id", [early, first, twin, late])
    assert await found(**{"from": first["start"], "to": late["start"]}) == each("id", [first, twin])
    assert await found(state="pooled", **day) == each("id", [early, first, late])
    assert await found(merchant, **day) == [twin["id"]]
    assert await found(await scene.add_customer(), **day) == []

    assert await found(id_ends=twin["id"][-6:].upper()) == [twin["id"]]
    assert await found(merchant, id_ends=late["id"][-6:]) == []

    refused = await scene.admin.request("GET", "/v1/bookings", params=day | {"after": twin["id"]})
    assert refused.outcome == "invalid"
    assert "after" in refused.body["detail"]


async def test_customers_are_found_by_how_a_name_begins_or_a_phone_ends(scene):
    for name, phone in [("Wang Fang", "139 0000 4321"), ("王芳", "13900014321"), ("%", "13900005")]:
        await scene.add_customer(name=name, phone=phone.ljust(11, "0"))

    async def found(**query):
        return each("name", await scene.admin.items("/v1/customers", **query))

    assert await found(name="wANG") == ["Wang Fang"]
    assert await found(name="王") == ["王芳"]
    assert await found(name="%") == ["%"]
    assert await found(phone_ends="4321") == ["Wang Fang", "王芳"]
    assert await found(phone_ends="4321", order="newest") == ["王芳", "Wang Fang"]
    assert await found(phone_ends="4321", name="w") == ["Wang Fang"]


async def test_the_audit_log_reads_newest_first_by_noun_and_by_actor(scene):
    await scene.set(travel_kmh=25, star_delay_seconds=[0, 5, 10], notice_minutes=5)
    support = await scene.sign_in("support", "sam")
    await support.post(f"/v1/customers/{scene.customer.id}/block")

    pages = await scene.admin.pages("/v1/audit", noun="setting", order="newest", limit=2)
    assert [each("subject", page) for page in pages] == [
        ["notice_minutes", "star_delay_seconds"],
        ["travel_kmh"],
    ]
    assert pages[0][1]["detail"]["value"] == [0, 5, 10]
    assert await scene.admin.outcome("PUT /v1/settings/star_delay_seconds", value=[1]) == "invalid"
    by_sam = await scene.admin.items("/v1/audit", actor_id="sam")
    assert each("action", by_sam) == ["customer.blocked"]


async def test_tasks_are_listed_with_their_next_turn_to_those_who_may_run_them(scene):
    tasks = {task["name"]: task for task in await scene.admin.items("/v1/tasks")}
    assert tasks.keys() == scene.node.parts.outbox.tasks.keys()
    assert tasks["tidy"]["every_seconds"] == 600
    now = datetime.fromisoformat((await scene.admin.get("/v1/sandbox/clock"))["now"])
    assert now < datetime.fromisoformat(tasks["tidy"]["due_at"]) <= now + timedelta(minutes=10)

    finance = await scene.sign_in("finance", "fay")
    assert each("name", await finance.items("/v1/tasks")) == ["settlement"]


async def test_a_renamed_city_is_read_and_listed_by_its_new_name(scene):
    path = f"/v1/cities/{scene.city['id']}"
    await scene.customer.get(path)
    await scene.admin.put(path, name="Pudong")
    assert await scene.customer.get(path) == scene.city | {"name": "Pudong"}
    assert each("name", await scene.customer.items("/v1/cities")) == ["Pudong"]
