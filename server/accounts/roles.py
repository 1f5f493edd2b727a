"""Who may call what. An admin may call everything, and support whatever a booking's parties may."""

from core.actors import STAFF_ROLES, Actor, Role
from core.refusals import Code, Refusal

Roles = frozenset[Role]

ADMINS: Roles = frozenset({"admin"})
SUPPORT: Roles = ADMINS | {"support"}
FINANCE: Roles = ADMINS | {"finance"}
OPERATORS: Roles = frozenset(STAFF_ROLES)
EARNERS: Roles = FINANCE | {"merchant"}
CUSTOMERS: Roles = SUPPORT | {"customer"}
MERCHANTS: Roles = SUPPORT | {"merchant"}
WORKERS: Roles = SUPPORT | {"worker"}
OWNERS: Roles = ADMINS | {"merchant"}
ANYONE: Roles = OPERATORS | CUSTOMERS | MERCHANTS | WORKERS
# For a route that anybody may call. It reads no token, and so has no `actor`.
NO_TOKEN: Roles = frozenset()


def authorise(actor: Actor, roles: Roles) -> None:
    if actor.role not in roles:
        raise Refusal(Code.FORBIDDEN, f"This is for the roles {', '.join(sorted(roles))}.")
