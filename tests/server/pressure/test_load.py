"""Overload. The signal is forced, since a test must not depend on how busy its machine is."""

from server.pressure import load
from server.pressure.load import Load


def looks(gauge, start, seconds, lag_s=0.0):
    for tenth in range(round(seconds * 10)):
        gauge.judge(start + tenth / 10, lag_s)
    return gauge.is_overloaded


def test_only_lasting_strain_is_overload_and_it_ends_by_itself():
    gauge = Load()
    gauge.judge(0, 30)
    gauge.judge(30, 30)
    assert not looks(gauge, 31, 1)
    assert not looks(gauge, 32, 2.5, lag_s=0.3)
    assert looks(gauge, 34.5, 1, lag_s=0.3)
    assert looks(gauge, 35.5, 1)
    assert not looks(gauge, 36.5, 2)
    gauge.in_hand = load.STRAINED_IN_HAND
    assert looks(gauge, 40, 4)


async def test_reports_and_the_catalogue_are_shed_while_bookings_go_on(scene, monkeypatch):
    merchant, support = await scene.add_merchant(), await scene.sign_in("support", "someone")
    monkeypatch.setattr(Load, "judge", lambda *_: None)
    scene.node.parts.load.is_overloaded = True
    for caller, path in [
        (support, "/v1/reports"),
        (scene.admin, "/v1/exports/journal"),
        (scene.admin, "/v1/products"),
        (scene.customer, "/v1/services"),
        (scene.customer, "/v1/front-page"),
    ]:
        reply = await caller.request("GET", path)
        assert (reply.status, reply.headers["Retry-After"]) == (503, "4"), path
    await scene.confirmed(merchant)
    assert await support.items("/v1/services")
    assert (await support.get("/v1/pressure"))["overloaded"]
