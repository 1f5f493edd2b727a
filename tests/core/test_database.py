"""A share of connections, on a server that changes under it."""

import pytest

from core.database import Database
from core.refusals import Code, Refusal


async def test_a_share_outlives_a_spell_of_read_only_and_another_node_s_migration(cluster):
    admin = await cluster.connect()
    alter = f"ALTER DATABASE {await admin.fetchval('SELECT current_database()')}"
    await admin.execute("CREATE TABLE trial (a int)")
    await admin.execute(f"{alter} SET default_transaction_isolation = serializable")
    share = await Database.open(cluster.database_url, 1)
    cluster.stack.push_async_callback(share.close)

    async def run(sql):
        async with share.connection() as conn, conn.transaction():
            return await conn.fetchval(sql)

    async def fails_once(sql):
        with pytest.raises(Refusal) as raised:
            await run(sql)
        assert raised.value.code == Code.UNAVAILABLE
        await run(sql)

    await admin.execute(f"{alter} SET default_transaction_read_only = on")
    assert await run("SHOW transaction_isolation") == "read committed"
    await admin.execute(f"{alter} RESET default_transaction_read_only")
    await fails_once("INSERT INTO trial VALUES (1)")

    await run("SELECT * FROM trial")
    await admin.execute("ALTER TABLE trial ADD b int")
    await fails_once("SELECT * FROM trial")
