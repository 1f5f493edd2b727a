"""What a merchant reads to plan its day."""


async def test_the_roster_shows_a_days_hours_leave_jobs_asked_moves_and_overruns(scene):
    await scene.set(reschedule_policy="ask_worker")
    merchant = await scene.add_merchant(workers=0)
    worker = await scene.add_worker(merchant, hours="08:00-12:00,13:00-24:00")
    booking = await scene.confirmed(merchant, "10:00")
    await scene.confirmed(merchant, "10:00", 3)
    await scene.give_leave(worker, "18:00", "19:00")
    await scene.move(booking, "14:00", 2)
    await scene.add_worker(merchant)
    path = f"/v1/merchants/{merchant.id}/roster"

    def span(start, end, day=1):
        return {"start": scene.at(start, day), "end": scene.at(end, day)}

    async def jobs(day):
        [line, _] = await merchant.items(path, date=scene.at("12:00", day)[:10])
        return [({"start": j["start"], "end": j["end"]}, j["is_asked"]) for j in line["jobs"]]

    first, second = await merchant.items(path, date=scene.at("12:00", 1)[:10])
    evening = {"start": scene.at("13:00", 1), "end": scene.at("00:00", 2)}
    assert first["on_duty"] == [span("08:00", "12:00"), evening]
    assert second["on_duty"] == [evening | {"start": scene.at("00:00", 1)}]
    assert (first["leave"], second["leave"], second["jobs"]) == ([span("18:00", "19:00")], [], [])
    assert await jobs(1) == [(span("10:00", "12:00"), False)]
    assert await jobs(2) == [(span("14:00", "16:00", 2), True)]

    await scene.jump_to("10:00", 1)
    await worker.do("start", booking)
    await scene.jump_to("01:00", 2)
    [(overrun, _)] = await jobs(2)
    assert overrun["start"] == booking["start"]
    assert overrun["end"] > scene.at("00:59", 2)


async def test_candidates_say_what_keeps_each_worker_from_a_job_that_is_the_merchants_to_see(scene):
    merchant, rival = await scene.add_merchant(workers=3), await scene.add_merchant()
    busy, away, free = merchant.workers
    await merchant.do("grab", await scene.book("09:00"), worker_ids=[busy.id])
    await scene.give_leave(away, "11:00", "15:00")
    offer = await scene.book("10:00")
    query = f"candidates?booking_id={offer['id']}"

    for _ in ("on offer", "held"):
        found = await merchant.get(
            f"/v1/merchants/{merchant.id}/candidates", booking_id=offer["id"]
        )
        obstacles = {one["worker_id"]: one["obstacle"] for one in found["items"]}
        assert obstacles == {busy.id: "busy", away.id: "on_leave", free.id: None}
        assert found["crew"] == 1
        await merchant.do("grab", offer)
    assert await rival.outcome(f"GET /v1/merchants/{rival.id}/{query}") == "not_found"


async def test_a_merchant_reads_the_prices_it_has_set(scene):
    merchant = await scene.add_merchant()
    path = f"/v1/merchants/{merchant.id}"
    assert await merchant.items(f"{path}/prices") == []
    own = await merchant.put(f"{path}/services/{scene.service['id']}", price=12345)
    assert await merchant.items(f"{path}/prices") == [own]
