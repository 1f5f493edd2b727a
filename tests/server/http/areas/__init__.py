"""What the sweeps know of the routes. Each file here is one area, and is found by itself.

An area has:

    ROLES        its routes, each under the roles that the docs give it. An admin may call them all
    CREATING     those that answer 201, if any
    NOBODYS_OWN  those with an `{id}` that any caller of the right role may reach, if any
    prepare      builds what its requests concern, and returns them as `Requests`

`prepare` is given a finished booking and its merchant, at 10:00 on day 1. It leaves the clock
alone, and builds a thing of its own for any request that would spoil it for others.
`scene.money` has a merchant, a customer and a service of its own, and a sale that is `settled`.
"""

from collections.abc import Mapping
from typing import NamedTuple

EVERYONE = "customer merchant worker support finance"
NO_TOKEN = f"{EVERYONE} stranger"


class Requests(NamedTuple):
    """`ids` fills a piece of a path, such as `bookings/{id}`; of two that fit, the longer counts.

    `bodies` and `queries` go by route, and are empty for one that is left out. `variants` has
    a second body for a route, of any area, that takes two kinds.
    """

    ids: Mapping = {}
    bodies: Mapping = {}
    queries: Mapping = {}
    variants: Mapping = {}
