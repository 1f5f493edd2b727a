"""The planner, and the reasons behind an assignment."""

from tests.server.http.areas import Requests

ROLES = {
    "support": """
        POST /v1/plans, POST /v1/cities/{id}/plan, POST /v1/assignments,
        GET /v1/bookings/{id}/eligibility""",
    "merchant support": """
        POST /v1/merchants/{id}/arrangement, POST /v1/merchants/{id}/arrangement/apply""",
}


async def prepare(scene, finished, merchant):
    """Nothing here has anything to plan, so that the sweeps start no process."""
    city = await scene.admin.post("/v1/cities", name="Quiet", timezone="Asia/Shanghai")
    day = {"date": "2100-01-01"}
    proposed = await merchant.post(f"/v1/merchants/{merchant.id}/arrangement", **day)
    crew = {"booking_id": finished["id"], "worker_ids": finished["worker_ids"]}
    return Requests(
        ids={
            "cities/{id}": city["id"],
            "bookings/{id}": finished["id"],
            "merchants/{id}": merchant.id,
        },
        bodies={
            "POST /v1/plans": {
                "workers": [{"id": "w", "skills": ["clean"], "place": 0}],
                "jobs": [],
                "travel_minutes": [[0]],
                "seconds": 1,
            },
            "POST /v1/cities/{id}/plan": {"early": True},
            "POST /v1/assignments": {"assignments": [crew | {"merchant_id": merchant.id}]},
            "POST /v1/merchants/{id}/arrangement": day,
            "POST /v1/merchants/{id}/arrangement/apply": day
            | {"basis": proposed["basis"], "changes": []},
        },
    )
