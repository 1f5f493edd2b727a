"""What can be booked where: cities, services and merchants, each with its lowest price."""

from datetime import datetime

from msgspec import Struct

from core.actors import Actor
from core.database import Conn
from core.fields import Id
from core.geo import Latitude, Location, Longitude
from core.paging import Page, Paging
from core.refusals import invalid
from dispatch.shops.merchants import MERCHANTS, Merchant, MerchantState
from dispatch.shops.shop_view import Status, shop_view
from ledger.directory.cities import CITIES, City
from ledger.directory.services import SERVICES, Service

# The merchants that count as coverage: a shop that is closed may open, but not a terminated one.
_TRADING = "state = 'approved' AND shop_terms::json ->> 'state' IS DISTINCT FROM 'terminated'"

# Who sells what, within the filters $1 to $4, at the lowest list price from the time $7 on.
_OFFERED = f"""
    SELECT m.id AS merchant_id, m.city_id, s.id AS service_id, listed.price AS pool_price,
           coalesce(own.price, listed.price) AS own_price
    FROM merchants m
    JOIN services s ON s.id = ANY(m.service_ids) AND s.on_sale
    JOIN LATERAL (
        SELECT least(
            coalesce((array_agg(price ORDER BY id DESC) FILTER (WHERE is_constant))[1], s.price),
            min(price) FILTER (WHERE NOT is_constant)) AS price
        FROM (SELECT *, num_nonnulls(first_day, last_day, hours) = 0 AS is_constant FROM list_prices
              WHERE service_id = s.id AND (city_id IS NULL OR city_id = m.city_id)
                AND coalesce(last_day, 'infinity') >= timezone(m.timezone, $7::timestamptz)::date
        ) coming) listed ON true
    LEFT JOIN merchant_prices own ON own.merchant_id = m.id AND own.service_id = s.id
    WHERE {_TRADING}
      AND ($1::text IS NULL OR m.city_id = $1)
      AND ($2::text IS NULL OR s.id = $2)
      AND ($3::float8 IS NULL OR distance_km(m.lat, m.lng, $3, $4) <= m.radius_km)
"""
_EITHER_WAY = "least(pool_price, own_price)"


class Filters(Paging):
    city_id: Id | None = None
    service_id: Id | None = None
    lat: Latitude | None = None
    lng: Longitude | None = None


class ListedCity(City):
    lowest_price: int | None


class ListedService(Service):
    lowest_price: int | None


class ListedMerchant(Struct):
    id: str
    name: str
    city_id: str
    location: Location
    radius_km: float
    service_ids: list[str]
    state: MerchantState
    status: Status
    accepting: bool
    notice: str | None
    stars: float | None
    lowest_price: int | None


async def list_cities(conn: Conn, filters: Filters, now: datetime) -> Page[ListedCity]:
    sql = _listing(CITIES.columns, "cities", "city_id", _EITHER_WAY)
    unfiltered = filters.service_id is None and filters.lat is None
    shown = f"($1 IS NULL OR id = $1) AND {unfiltered}"
    rows = await conn.fetch(sql.format(also_shown=shown), *_arguments(filters), now)
    return filters.page([ListedCity(*row) for row in rows], lambda city: city.id)


async def list_services(
    conn: Conn, actor: Actor, filters: Filters, now: datetime
) -> Page[ListedService]:
    sql = _listing(SERVICES.columns, "services", "service_id", _EITHER_WAY)
    unfiltered = filters.city_id is None and filters.lat is None
    shown = f"($2 IS NULL OR id = $2) AND {unfiltered} AND (on_sale OR {actor.is_operator})"
    rows = await conn.fetch(sql.format(also_shown=shown), *_arguments(filters), now)
    services = [ListedService(*row) for row in rows]
    for service in services:
        if service.lowest_price is None and service.on_sale:
            service.lowest_price = service.price
    return filters.page(services, lambda service: service.id)


async def list_merchants(
    conn: Conn, actor: Actor, filters: Filters, now: datetime
) -> Page[ListedMerchant]:
    sql = _listing(MERCHANTS.columns, "merchants", "merchant_id", "own_price")
    unfiltered = filters.service_id is None and filters.lat is None
    shown = f"""($1 IS NULL OR city_id = $1) AND {unfiltered}
                AND ({_TRADING} OR {actor.is_operator})"""
    rows = await conn.fetch(sql.format(also_shown=shown), *_arguments(filters), now)
    merchants = [_listed(Merchant(*merchant), price, now) for *merchant, price in rows]
    return filters.page(merchants, lambda merchant: merchant.id)


async def serving(
    conn: Conn, service_id: str, city_id: str, place: Location, most: int | None = None
) -> list[Merchant]:
    """The merchants that sell a service at a place, whether or not their shops are open now."""
    return await MERCHANTS.select(
        conn,
        f"""WHERE city_id = $1 AND {_TRADING} AND $2 = ANY(service_ids)
           AND distance_km(lat, lng, $3, $4) <= radius_km LIMIT $5""",
        city_id,
        service_id,
        place.lat,
        place.lng,
        most,
    )


def _listed(m: Merchant, lowest_price: int | None, now: datetime) -> ListedMerchant:
    shop = shop_view(m, now)
    who = m.id, m.name, m.city_id, m.location, m.radius_km, m.service_ids, m.state
    return ListedMerchant(*who, shop.status, shop.accepting, shop.notice, m.stars, lowest_price)


def _listing(columns: str, table: str, key: str, price: str) -> str:
    """Rows with something on offer within the filters, and those that `also_shown` admits."""
    return f"""
        SELECT {columns}, lowest_price FROM {table}
        LEFT JOIN (SELECT {key} AS id, min({price}) AS lowest_price
                   FROM ({_OFFERED}) offered GROUP BY 1) cheapest USING (id)
        WHERE id > $5 AND (lowest_price IS NOT NULL OR ({{also_shown}}))
        ORDER BY id LIMIT $6"""


def _arguments(filters: Filters) -> tuple[object, ...]:
    if (filters.lat is None) != (filters.lng is None):
        raise invalid("lat" if filters.lat is None else "lng", "`lat` and `lng` go together")
    place = filters.lat, filters.lng
    return filters.city_id, filters.service_id, *place, filters.after, filters.fetch
