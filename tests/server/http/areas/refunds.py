"""Refunds, chargebacks and complaints."""

from tests.server.http.areas import Requests

ROLES = {
    "customer support": "POST /v1/bookings/{id}/complaints",
    "customer merchant support finance": """
        GET /v1/bookings/{id}/refunds, GET /v1/bookings/{id}/complaints""",
    "support finance": """
        POST /v1/bookings/{id}/refunds, GET /v1/refunds, GET /v1/complaints,
        GET /v1/refunds/{id}, POST /v1/complaints/{id}/decide""",
    "finance": "POST /v1/refunds/{id}/pay-otherwise, GET /v1/chargebacks",
}
CREATING = "POST /v1/bookings/{id}/refunds, POST /v1/bookings/{id}/complaints"


async def prepare(scene, finished, merchant):
    money, complaint = scene.money, {"text": "The floor is still wet."}
    failed = await money.refund(money.settled, amount=1)
    await money.finish_transfer(failed, "failed")
    return Requests(
        ids={
            "bookings/{id}": money.settled["id"],
            "refunds/{id}": failed["id"],
            "complaints/{id}": (await scene.customer.do("complaints", finished, **complaint))["id"],
        },
        bodies={
            "POST /v1/bookings/{id}/refunds": {"amount": 1, "reason": "A poor job"},
            "POST /v1/refunds/{id}/pay-otherwise": {"way": "bank", "reference": "Slip 1"},
            "POST /v1/bookings/{id}/complaints": complaint,
            "POST /v1/complaints/{id}/decide": {"upheld": False, "decision": "It has dried."},
        },
    )
