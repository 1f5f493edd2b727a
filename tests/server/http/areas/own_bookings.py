"""What a customer reads of a booking before paying for it or moving it."""

from tests.server.http.areas import Requests

ROLES = {"customer support": "GET /v1/bookings/{id}/bill, GET /v1/bookings/{id}/move-times"}


async def prepare(scene, finished, merchant):
    return Requests(
        ids={
            "bookings/{id}": finished["id"],
            "bookings/{id}/move-times": (await scene.book(day=22))["id"],
        },
        queries={"GET /v1/bookings/{id}/move-times": {"date": scene.at("12:00", day=23)[:10]}},
    )
