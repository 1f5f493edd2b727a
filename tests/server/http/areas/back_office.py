"""What the console reads of the catalogue and the books."""

from tests.server.http.areas import Requests

ROLES = {
    "support finance": """
        GET /v1/names, GET /v1/categories, GET /v1/passes, GET /v1/coupon-issues,
        GET /v1/bookings/{id}/charge, GET /v1/returns/{id}""",
    "finance": """
        GET /v1/promoters/{id}/payout, GET /v1/coupon-groups, POST /v1/recommendation-trials""",
}


async def prepare(scene, finished, merchant):
    mall = scene.money
    [order] = (await mall.bought(mall.goods(await mall.sku())))["orders"]
    await mall.on_goods("ship", order)
    rule = {"name": "Any", "trigger": "checkout_paid", "condition": "total > 0"}
    return Requests(
        ids={
            "bookings/{id}": mall.settled["id"],
            "returns/{id}": (await mall.on_goods("returns", order))["id"],
            "promoters/{id}": (await scene.admin.post("/v1/promoters", name="Li Na"))["id"],
        },
        bodies={
            "POST /v1/recommendation-trials": rule | {"action": {"text": "Hello.", "coupon": 100}}
        },
        queries={"GET /v1/names": {"ids": merchant.id}},
    )
