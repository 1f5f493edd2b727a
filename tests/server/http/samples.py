"""A well-formed request for every route of the table, about things that exist."""

import re
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

from server.http.application import route_table
from tests.kit.mall import MallScene
from tests.server.http import areas

ROUTES = {f"{route.method} {route.path}": route for route in route_table(is_sandbox=True)}
AREAS = [import_module(f"{areas.__name__}.{found.name}") for found in iter_modules(areas.__path__)]


def _lines(text):
    return re.findall(r"[A-Z]+ /[^\s,]+", text)


def _roles_in(area):
    return {line: roles.split() for roles, text in area.ROLES.items() for line in _lines(text)}


ROLES_OF = {line: roles for area in AREAS for line, roles in _roles_in(area).items()}
TOKENLESS = {line for line, roles in ROLES_OF.items() if "stranger" in roles}
CREATING = {line for area in AREAS for line in _lines(getattr(area, "CREATING", ""))}
NOBODYS_OWN = {line for area in AREAS for line in _lines(getattr(area, "NOBODYS_OWN", ""))}


def to_nothing(route):
    return re.sub(r"{\w+}", "nothing", route.path)


class Sample(NamedTuple):
    line: str
    method: str
    path: str
    query: dict
    body: dict | None

    @property
    def in_path(self):
        pieces = zip(ROUTES[self.line].path.split("/"), self.path.split("/"), strict=True)
        return {name.strip("{}"): value for name, value in pieces if name.startswith("{")}

    async def send(self, caller, **options):
        body = None if "data" in options else self.body
        return await caller.request(self.method, self.path, body, params=self.query, **options)


async def samples_in(scene):
    """In the order of the table, but with each DELETE last, so that the rest find their things."""
    scene.money = await _trade_on_day_0(scene)
    merchant = await scene.add_merchant()
    finished = await scene.finished(merchant)
    requests_of, variants = {}, {}
    for area in AREAS:
        requests = await area.prepare(scene, finished, merchant)
        assert {*requests.bodies, *requests.queries} <= set(_roles_in(area)), area.__name__
        requests_of |= dict.fromkeys(_roles_in(area), requests)
        variants |= requests.variants
    assert set(ROUTES) == set(requests_of), "every route needs a place in a file of areas/"
    samples = [_sample(line, requests_of[line]) for line in ROUTES]
    samples += [one._replace(body=variants[one.line]) for one in samples if one.line in variants]
    return sorted(samples, key=lambda sample: sample.method == "DELETE")


async def _trade_on_day_0(scene):
    """Overnight, settlement makes a statement of one sale and a discrepancy of the other."""
    money = MallScene(scene.node)
    vars(money).update(vars(scene))
    money.service, money.customer = await scene.add_service(), await scene.add_customer()
    money.merchant = await money.add_merchant(workers=0)
    money.settled = await money.sold()
    await money.pay(await money.owed(), amount=1)
    return money


def _sample(line, requests):
    route = ROUTES[line]
    path = route.path
    for piece in sorted(requests.ids, key=len, reverse=True):
        path = path.replace(piece, re.sub(r"{\w+}", requests.ids[piece], piece))
    assert "{" not in path, f"{line} needs an id"
    body = requests.bodies.get(line, {}) if "body" in route.hints else None
    return Sample(line, route.method, path, requests.queries.get(line, {}), body)
