"""The bounds on a node's connections, whatever they go on to send."""

from asyncio import Transport

from aiohttp import web

from server.pressure.load import SHED

# Room for every socket and long poll, and for requests besides.
MAX_CONNECTIONS = 80_000
# Until a request's headers are whole. Proxies keep a connection for 60 s, and must close it first.
IDLE_S = 75

_BUSY = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 5\r\nContent-Length: 0\r\n\r\n"


def bound_connections(runner: web.AppRunner) -> None:
    """aiohttp has no such limit, nor a hook for one. Call it once the runner is set up."""
    server = runner.server
    assert server is not None
    made = server.connection_made

    def admit(handler: web.RequestHandler, transport: Transport) -> None:
        made(handler, transport)
        if len(server._connections) > MAX_CONNECTIONS:
            SHED.labels("connections").inc()
            transport.write(_BUSY)
            transport.close()

    server.connection_made = admit  # type: ignore[method-assign]
