"""Writes a past straight into a database: each worker did one job a day, until two days ago."""

import asyncio
from pathlib import Path
from typing import Any

import asyncpg

_STATEMENTS = Path(__file__).with_name("past.sql").read_text(encoding="utf-8").split(";\n")[:-1]
_AT_ONCE = 2

# Ids are as wide as real ones, and like them in order of creation. Neighbours in time belong to
# different merchants and customers, so each party's rows lie scattered over the whole table.
_PAST = """
    CREATE UNLOGGED TABLE past AS
    WITH crew AS (SELECT row_number() OVER (ORDER BY md5(w.id)) AS turn, w.id AS worker_id,
                         merchant_id, city_id, lat, lng, service_ids[1] AS service_id
                  FROM workers w JOIN merchants m ON m.id = merchant_id),
         everyone AS (SELECT ARRAY(SELECT id FROM customers) AS customer_ids,
                             (SELECT count(*) FROM workers) AS workers)
    SELECT '_' || lpad(to_hex((date_part('epoch', booked_at) * 1e6)::bigint), 14, '0')
               || lpad(to_hex(n * 16), 10, '0') AS id,
           n, crew.*, customer_ids[1 + (n + back) % cardinality(customer_ids)] AS customer_id, day,
           'stm_' || to_char(day, 'YYYYMMDD') || right(merchant_id, 16) AS statement_id,
           booked_at, booked_at + interval '20 s' AS grabbed_at,
           booked_at + interval '1 minute' AS confirmed_at,
           booked_at + interval '3 hours' AS starts_at, booked_at + interval '5 hours' AS ends_at
    FROM everyone, generate_series(0, {bookings:d} / workers - 1) back, crew,
         LATERAL (SELECT current_date - 2 - back::integer AS day, back * workers + turn AS n) a,
         LATERAL (SELECT day::timestamptz + turn * interval '8 hours' / workers AS booked_at) b
    ORDER BY booked_at
"""
# Each as the statement that drops it and the one that brings it back, the slowest first.
_INDEXES = """
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
                  pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'x' AND conrelid = 'reservations'::regclass
    UNION ALL
    SELECT format('DROP INDEX %I', indexname), indexdef FROM pg_indexes
    WHERE tablename IN ('bookings', 'booking_history', 'charges', 'journal', 'notices')
      AND indexname NOT IN (SELECT conname FROM pg_constraint)
"""


async def write_past(url: str, bookings: int) -> None:
    """No node may be running, since indexes are away meanwhile."""
    tuning = {"maintenance_work_mem": "512MB", "work_mem": "256MB", "jit": "off", "timezone": "UTC"}
    async with asyncpg.create_pool(
        url, min_size=0, max_size=_AT_ONCE, server_settings=tuning
    ) as pool:
        await pool.execute(_PAST.format(bookings=bookings))
        indexes = await pool.fetch(_INDEXES)
        await _all(pool, [drop for drop, _ in indexes])
        reserve, *writes = map(_without_foreign_keys, _STATEMENTS)
        slowest, *builds = (create for _, create in indexes)
        await _all(pool, [f"{reserve}; {slowest}", *writes, *builds])
        await pool.execute("DROP TABLE past")
        tables = await pool.fetch("SELECT relname FROM pg_stat_user_tables")
        await _all(pool, [f"VACUUM ANALYZE {name}" for (name,) in tables])
        await pool.execute("CHECKPOINT")


def _without_foreign_keys(sql: str) -> str:
    """The journal keeps its triggers, which make the balances."""
    return sql if "INTO journal" in sql else f"SET LOCAL session_replication_role = replica; {sql}"


async def _all(pool: "asyncpg.Pool[Any]", statements: list[str]) -> None:
    remaining = iter(statements)

    async def one_after_another() -> None:
        for sql in remaining:
            await pool.execute(sql)

    await asyncio.gather(*(one_after_another() for _ in range(_AT_ONCE)))
