"""A node's load and breakers."""

from tests.server.http.areas import Requests

ROLES = {"support finance": "GET /v1/pressure"}


async def prepare(scene, finished, merchant):
    return Requests()
