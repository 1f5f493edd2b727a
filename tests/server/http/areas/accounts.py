"""Signing in, applications, staff and personal data."""

from tests.server.http.areas import NO_TOKEN, Requests

ROLES = {NO_TOKEN: "GET /v1/about"}


async def prepare(scene, finished, merchant):
    return Requests()
