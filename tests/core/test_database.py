"""A share of connections, as its PostgreSQL goes away and comes back."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from core import database
from core.database import Database
from core.refusals import Refusal

SIZE = 3


@pytest.fixture
async def way(cluster):
    return await cluster.database_proxy()


@pytest.fixture
async def share(way):
    opened = await Database.open(way.url, SIZE)
    yield opened
    await opened.close()


async def backends(share):
    async with AsyncExitStack() as stack:
        held = [await stack.enter_async_context(share.connection()) for _ in range(SIZE)]
        return {await conn.fetchval("SELECT pg_backend_pid()") for conn in held}


async def test_after_a_black_hole_or_a_restart_no_old_connection_is_tried_again(share, way):
    first = await backends(share)
    way.freeze()
    with pytest.raises(Refusal):
        async with share.connection(0.05) as conn:
            await conn.execute("SELECT")
    way.mend()
    second = await backends(share)
    assert not first & second

    way.cut()
    with pytest.raises(Refusal):
        await backends(share)
    way.mend()
    assert not second & await backends(share)


async def test_too_long_a_line_is_refused_at_once_until_it_has_moved(share, monkeypatch):
    monkeypatch.setattr(database, "MAX_WAITERS", SIZE)
    async with share.connection():
        with pytest.raises(Refusal, match="Too many are waiting"):
            await asyncio.wait_for(backends(share), 10)
    assert len(await backends(share)) == SIZE
