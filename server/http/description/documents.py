"""Serves the two documents. Each is made when it is first asked for, and then kept."""

import asyncio
from collections.abc import Callable
from functools import cache, partial

import msgspec
from aiohttp import web

from server.http.description.asyncapi import describe_socket
from server.http.description.openapi import describe
from server.http.description.schemas import Json
from server.http.routing import Route


def document_routes(routes: list[Route]) -> list[web.RouteDef]:
    return [
        _document_route("/openapi.json", partial(describe, routes)),
        _document_route("/asyncapi.json", describe_socket),
    ]


def _document_route(path: str, make: Callable[[], Json]) -> web.RouteDef:
    encoded = cache(lambda: msgspec.json.encode(make()))

    async def send(request: web.Request) -> web.Response:
        return web.Response(body=await asyncio.to_thread(encoded), content_type="application/json")

    return web.get(path, send)
