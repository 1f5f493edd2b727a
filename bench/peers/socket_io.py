"""python-socketio on aiohttp and uvloop, tuned as a Doorstep node is. Each POST is broadcast."""

import gc
import sys
from importlib import import_module

import uvloop
from aiohttp import web


def main(port: int) -> None:
    # By name, since it is installed for this process alone.
    server = import_module("socketio").AsyncServer(async_mode="aiohttp", transports=["websocket"])

    async def connect(sid: str, environ: object, auth: dict[str, str]) -> bool:
        await server.enter_room(sid, "merchants")
        return bool(auth["token"])

    async def broadcast(request: web.Request) -> web.Response:
        offer = await request.json()
        await server.emit("offer", offer, room="merchants")
        return web.json_response({"id": offer["booking_id"]})

    app = web.Application()
    server.on("connect", connect)
    server.attach(app)
    app.router.add_post("/offers", broadcast)
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    loop = uvloop.new_event_loop()
    web.run_app(app, host="127.0.0.1", port=port, backlog=4096, print=None, loop=loop)


if __name__ == "__main__":
    main(int(sys.argv[1]))
