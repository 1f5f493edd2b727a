"""Schemathesis's hooks: they lead most requests to things that exist, and none off loopback."""

import json
from pathlib import Path
from zlib import crc32

import schemathesis

KNOWN = json.loads(Path("known.json").read_text())
STAND_IN = KNOWN["POST /v1/webhooks"]["url"]


def with_real_ids(value, known):
    if isinstance(value, list) and isinstance(known, list) and known:
        return [with_real_ids(item, known[0]) for item in value]
    if not isinstance(value, dict) or not isinstance(known, dict):
        return value
    return {
        name: known[name]
        if name in known and name.endswith(("_id", "_ids", "location"))
        else with_real_ids(one, known.get(name))
        for name, one in value.items()
    }


@schemathesis.hook
def before_call(context, case, kwargs):
    known = KNOWN.get(case.operation.label, {})
    if crc32(ascii((case.path_parameters, case.query, case.body)).encode()) % 5:
        given = case.path_parameters or {}
        case.path_parameters = {name: known.get(name, one) for name, one in given.items()}
        case.query = with_real_ids(case.query, known)
        case.body = with_real_ids(case.body, known)
    # A sandbox really looks a webhook's host up, and calls it.
    if isinstance(case.body, dict) and "url" in case.body:
        case.body = case.body | {"url": STAND_IN}
