"""Reports, summaries and imports."""

from tests.server.http.areas import Requests

ROLES = {
    "support finance": "GET /v1/reports, GET /v1/exports/report",
    "merchant finance": "GET /v1/merchants/{id}/summaries",
    "admin": "GET /v1/imports, GET /v1/imports/{kind}/template, POST /v1/imports/{kind}",
}


async def prepare(scene, finished, merchant):
    days = {"first_day": str(scene.monday), "last_day": str(scene.monday)}
    return Requests(
        ids={"merchants/{id}": merchant.id, "imports/{kind}": "customers"},
        queries={"GET /v1/reports": days, "GET /v1/exports/report": days},
    )
