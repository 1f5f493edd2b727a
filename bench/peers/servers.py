"""Starts each peer in a process of its own, listening on loopback."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from bench.peers import install
from bench.peers.clients import NATS, SOCKET_IO, Dialect

TOKEN = "ds_sample"
_HERE = Path(__file__).parent


class Peer(NamedTuple):
    name: str
    dialect: Dialect
    command: list[str | Path]
    variables: dict[str, str]


class Listening(NamedTuple):
    """`port` takes WebSockets, and `inlet` what is to be sent to them."""

    pid: int
    port: int
    inlet: int


def socket_io_on_node() -> Peer:
    prefix = install.node_with_socket_io()
    variables = {"NODE_PATH": str(prefix / "node_modules"), "NODE_ENV": "production"}
    name = f"Socket.IO {install.SOCKET_IO} on Node {install.NODE}"
    return Peer(name, SOCKET_IO, [prefix / "bin/node", _HERE / "socket_io.cjs"], variables)


def python_socketio() -> Peer:
    name, folder = f"python-socketio {install.PYTHON_SOCKETIO}", install.python_socketio()
    command: list[str | Path] = [sys.executable, "-P", _HERE / "socket_io.py"]
    return Peer(name, SOCKET_IO, command, {"PYTHONPATH": str(folder)})


def nats_server() -> Peer:
    program = install.nats_server()
    version = subprocess.check_output([program, "-v"], text=True).split("v")[-1].strip()
    return Peer(f"nats-server {version}", NATS, [program, "--config"], {})


@asynccontextmanager
async def run_peer(peer: Peer) -> AsyncIterator[Listening]:
    port = inlet = _free_port()
    with tempfile.NamedTemporaryFile("w", suffix=".conf") as config:
        argument = str(port)
        if peer.dialect is NATS:
            inlet, argument = _free_port(), config.name
            config.write(
                f'listen: "127.0.0.1:{inlet}"\nauthorization {{ token: "{TOKEN}" }}\n'
                f'log_file: "{os.devnull}"\n'
                f'websocket {{ listen: "127.0.0.1:{port}", no_tls: true, compression: false }}\n'
            )
            config.flush()
        with subprocess.Popen([*peer.command, argument], env=os.environ | peer.variables) as server:
            try:
                await _until_listening(port)
                await _until_listening(inlet)
                yield Listening(server.pid, port, inlet)
            finally:
                server.kill()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


async def _until_listening(port: int) -> None:
    async with asyncio.timeout(60):
        while True:
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                return
            await asyncio.sleep(0.05)
