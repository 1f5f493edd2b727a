"""The database of an installation that exists already, for commands that are not nodes."""

import os
import signal
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from pathlib import Path

import asyncpg

from core.database import Conn
from core.migrate import UnfitDatabase, require_not_newer, shipped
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
def present_database(
    data_dir: Path | None,
    embedded: Callable[[Path], AbstractContextManager[str]] = existing_database,
) -> Iterator[str]:
    """The URL of that in `data_dir`, or else of the one named, or else of `doorstep serve`'s."""
    named = None if data_dir else os.environ.get("DOORSTEP_DATABASE_URL")
    folder = data_dir or default_data_dir() / "serve"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with nullcontext(named) if named else embedded(folder) as url:
        yield url


@asynccontextmanager
async def connected(url: str) -> AsyncIterator[Conn]:
    conn = await _connect(url)
    try:
        yield conn
    finally:
        conn.terminate()


@asynccontextmanager
async def with_this_schema(url: str) -> AsyncIterator[Conn]:
    async with connected(url) as conn:
        _require_this_schema(await applied_migrations(conn))
        yield conn


async def applied_migrations(conn: Conn) -> set[str]:
    is_ours = "SELECT (to_regclass('migrations'), to_regclass('installation')) IS NOT NULL"
    if not await conn.fetchval(is_ours):
        raise UnfitDatabase("This is not a Doorstep database.")
    return {name for (name,) in await conn.fetch("SELECT name FROM migrations")}


async def _connect(url: str) -> "asyncpg.Connection[asyncpg.Record]":
    try:
        return await asyncpg.connect(url, timeout=10)
    except TimeoutError:
        why = "It did not answer within 10 s."
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        why = f"{type(error).__name__}: {error}"
    except (ValueError, IndexError, OverflowError):
        # Their words may hold a piece of the password.
        why = "It is not a valid URL. A password's special characters must be percent-encoded."
    raise UnfitDatabase(f"Could not connect to PostgreSQL; check DOORSTEP_DATABASE_URL. {why}")


def _require_this_schema(applied: set[str]) -> None:
    known = {migration.name for migration in shipped()}
    require_not_newer(applied, known)
    if missing := known - applied:
        raise UnfitDatabase(f"The database lacks {min(missing)}. `doorstep serve` migrates it.")
