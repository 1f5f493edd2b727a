"""The memory that a server needs for sockets that are signed in and silent."""

import asyncio
import time
from typing import NamedTuple

import psutil

from bench.measures import cpu_seconds
from bench.peers.clients import Dialect, crowd

# The first sockets load code and open connections, which later ones do not pay for.
_FIRST = 20
_SETTLE_S = 1
_IDLE_S = 4


class Idle(NamedTuple):
    before_mb: float
    after_mb: float
    kb_each: float
    server_cpu: float
    generator_cpu: float


async def measure_idle(pid: int, port: int, dialect: Dialect, tokens: list[str]) -> Idle:
    process = psutil.Process(pid)
    async with crowd(port, dialect, tokens[:: len(tokens) // _FIRST or 1]):
        pass
    await asyncio.sleep(_SETTLE_S)
    before = process.memory_info().rss
    async with crowd(port, dialect, tokens) as clients:
        await asyncio.sleep(_SETTLE_S)
        cpu, own = cpu_seconds(pid), time.process_time()
        await asyncio.sleep(_IDLE_S)
        cpu, own = (cpu_seconds(pid) - cpu) / _IDLE_S, (time.process_time() - own) / _IDLE_S
        after = process.memory_info().rss
        if lost := sum(client.is_lost for client in clients):
            raise RuntimeError(f"{lost} sockets were closed")
    return Idle(before / 1e6, after / 1e6, (after - before) / len(tokens) / 1000, cpu, own)
