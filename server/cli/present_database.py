"""The database of an installation that exists already, for commands that are not nodes."""

import os
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from pathlib import Path

import asyncpg

from core.database import Conn
from core.migrate import UnfitDatabase, shipped
from server.cli.embedded.existing import existing_database
from server.cli.embedded.stores import StoresUnavailable, default_data_dir

OUT_OF_REACH = (
    StoresUnavailable,
    UnfitDatabase,
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
)


@contextmanager
def present_database(data_dir: Path | None) -> Iterator[str]:
    """The URL of that in `data_dir`, or else of the one named, or else of `doorstep serve`'s."""
    named = None if data_dir else os.environ.get("DOORSTEP_DATABASE_URL")
    folder = data_dir or default_data_dir() / "serve"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with nullcontext(named) if named else existing_database(folder) as url:
        yield url


@asynccontextmanager
async def with_this_schema(url: str) -> AsyncIterator[Conn]:
    try:
        conn = await asyncpg.connect(url, timeout=10)
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        raise UnfitDatabase(f"Could not connect to PostgreSQL: {error!r}") from None
    try:
        await _require_this_schema(conn)
        yield conn
    finally:
        conn.terminate()


async def _require_this_schema(conn: Conn) -> None:
    if await conn.fetchval("SELECT to_regclass('migrations') IS NULL"):
        raise UnfitDatabase("This is not a Doorstep database.")
    applied = {name for (name,) in await conn.fetch("SELECT name FROM migrations")}
    known = {migration.name for migration in shipped()}
    if newer := applied - known:
        raise UnfitDatabase(f"The database is newer than this program: it has {max(newer)}.")
    if missing := known - applied:
        raise UnfitDatabase(f"The database lacks {min(missing)}. `doorstep serve` migrates it.")
