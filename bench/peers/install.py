"""Installs each peer, once, into the cache folder that also holds the stores' programs."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import click
import rattler
from filelock import FileLock

from server.cli.embedded.folders import cache_dir

NODE = "24"
SOCKET_IO = "4.8.4"
PYTHON_SOCKETIO = "5.20.0"


def node_with_socket_io() -> Path:
    """A prefix with `bin/node`, and Socket.IO in `node_modules`."""

    def install(prefix: Path) -> None:
        _from_conda_forge(f"nodejs {NODE}.*", prefix)
        packages = [f"socket.io@{SOCKET_IO}", "bufferutil@4.3.0", "utf-8-validate@6.2.0"]
        _run(prefix, "npm", "install", "--prefix", str(prefix), "--no-audit", *packages)

    return _once(f"node-{NODE}-socket.io-{SOCKET_IO}", install)


def python_socketio() -> Path:
    """A folder for `PYTHONPATH`. It runs on the same Python, aiohttp and uvloop as Doorstep."""

    def install(prefix: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(prefix)]
        _run(prefix, *pip, f"python-socketio=={PYTHON_SOCKETIO}")

    return _once(f"python-socketio-{PYTHON_SOCKETIO}", install)


def nats_server() -> Path:
    """The one on `PATH`, or else the distribution's, unpacked: conda-forge has none."""
    if found := shutil.which("nats-server"):
        return Path(found)
    if not shutil.which("apt-get"):
        raise click.ClickException("Put nats-server on PATH: https://nats.io/download/")

    def install(prefix: Path) -> None:
        _run(prefix, "apt-get", "download", "nats-server")
        _run(prefix, "dpkg", "--extract", str(next(prefix.glob("*.deb"))), str(prefix))

    return _once("nats-server", install) / "usr/sbin/nats-server"


def _once(name: str, install: Callable[[Path], None]) -> Path:
    prefix = cache_dir() / "peers" / name
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / f"{name}.lock"):
        if not (prefix / ".complete").exists():
            click.echo(f"Installing {prefix} (once)...", err=True)
            shutil.rmtree(prefix, ignore_errors=True)
            prefix.mkdir()
            install(prefix)
            (prefix / ".complete").touch()
    return prefix


def _from_conda_forge(spec: str, prefix: Path) -> None:
    async def install() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [spec], virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    asyncio.run(install())


def _run(prefix: Path, *command: str) -> None:
    env = os.environ | {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(command, cwd=prefix, env=env, stdout=sys.stderr, check=True)
