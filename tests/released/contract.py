"""The contract as the code stands, and as the text that a release keeps."""

import json

from tests.released import programs, wire


def current_contract():
    """All but the metrics."""
    return {
        **wire.routes(),
        **wire.messages(),
        **wire.settings(),
        **wire.webhook_events(),
        **programs.commands(),
        **programs.variables(),
        **programs.javascript(),
        **programs.python(),
        **programs.migrations(),
    }


def as_text(contract):
    """One line to a thing, in order, so that two releases can be diffed."""
    lines = [
        json.dumps({name: _without_blanks(name, thing)}, separators=(",", ":"))[1:-1]
        for name, thing in sorted(contract.items())
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _without_blanks(name, thing):
    return thing if name.startswith("schema ") else {k: part for k, part in thing.items() if part}
