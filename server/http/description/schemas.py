"""What both documents are made of: the types' JSON Schemas, and the recorded examples."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec


Json = dict[str, Any]

# Written by `python -m tests.server.description.record`, from a node's real answers.
EXAMPLES = Path(__file__).with_name("examples.json")

_REF = "#/components/schemas/"


def recorded_examples(kind: str) -> Json:
    examples: Json = msgspec.json.decode(EXAMPLES.read_bytes())[kind]
    return examples


def schemas_of(types: Iterable[Any]) -> tuple[dict[Any, Json], Json]:
    """Each type's schema, and the components that those refer to."""
    types = list(types)
    found, components = msgspec.json.schema_components(types, ref_template=_REF + "{name}")
    text = msgspec.json.encode([found, list(components.values())]).decode()
    found, named = msgspec.json.decode(
        re.sub(_REF + r"([\w.]+)", lambda ref: _REF + _public_name(ref[1]), text)
    )
    names = map(_public_name, components)
    return dict(zip(types, found, strict=True)), dict(zip(names, named, strict=True))


def _public_name(name: str) -> str:
    """Generated clients use it. msgspec tells two structs of one name apart by their modules."""
    if page := re.fullmatch(r"Page_(\w+)_", name):
        return f"{page[1]}Page"
    *modules, own = name.split(".")
    return "".join(modules[-1:]).title().replace("_", "") + own
