"""Throwaway databases beside the one that a URL names, which is itself left alone."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from urllib.parse import urlsplit

import asyncpg
import uvloop


class Created(NamedTuple):
    name: str
    url: str


class Copies:
    """Copies of a template, made ahead and dropped afterwards by a thread, while tests run."""

    def __init__(self, server_url, template):
        self._server_url = server_url
        self._template = template
        self._thread = ThreadPoolExecutor(1)
        self._drops = []
        self._next = self._copy()

    def take(self):
        ready, self._next = self._next, self._copy()
        return ready.result()

    def drop(self, copy):
        self._drops.append(self._soon(drop_database(self._server_url, copy.name)))

    def close(self):
        self.drop(self._next.result())
        self._thread.shutdown()
        for drop in self._drops:
            drop.result()

    def _copy(self):
        return self._soon(create_database(self._server_url, self._template))

    def _soon(self, work):
        return self._thread.submit(uvloop.run, work)


async def create_database(server_url, template="template0"):
    name = f"doorstep_test_{secrets.token_hex(6)}"
    await _execute(server_url, f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
    return Created(name, urlsplit(server_url)._replace(path=f"/{name}").geturl())


async def drop_database(server_url, name):
    await _execute(server_url, f"DROP DATABASE {name} WITH (FORCE)")


async def _execute(url, sql):
    conn = await asyncpg.connect(url)
    try:
        await conn.execute(sql)
    finally:
        await conn.close()
