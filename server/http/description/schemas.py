"""What both documents are made of: the types' JSON Schemas, and the recorded examples."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

Json = dict[str, Any]

# Written by `python -m tests.server.description.record`, from a node's real answers.
EXAMPLES = Path(__file__).with_name("examples.json")

_REF = "#/components/schemas/"


def recorded_examples(kind: str) -> Json:
    examples: Json = msgspec.json.decode(EXAMPLES.read_bytes())[kind]
    return examples


def schemas_of(types: Iterable[Any]) -> tuple[dict[Any, Json], Json]:
    """Each type's schema, and the components that those refer to."""
    structs: dict[Any, inspect.StructType] = {}
    types = list(types)
    for kind in inspect.multi_type_info(types):
        _gather_structs(kind, structs)
    types += structs
    found, components = msgspec.json.schema_components(types, ref_template=_REF + "{name}")
    for struct, schema in zip(structs.values(), found[-len(structs) :], strict=True):
        _mark_times(struct, components[schema["$ref"].removeprefix(_REF)]["properties"])
    text = msgspec.json.encode([found, list(components.values())]).decode()
    found, named = msgspec.json.decode(
        re.sub(_REF + r"([\w.]+)", lambda ref: _REF + _public_name(ref[1]), text)
    )
    names = map(_public_name, components)
    return dict(zip(types, found, strict=True)), dict(zip(names, named, strict=True))


def _parts(kind: inspect.Type) -> Iterator[inspect.Type]:
    """The type, and those that it is a choice or a collection of."""
    yield kind
    held = [getattr(kind, name, None) for name in ("type", "item_type", "value_type")]
    for one in filter(None, [*held, *getattr(kind, "types", ())]):
        yield from _parts(one)


def _gather_structs(kind: inspect.Type, structs: dict[Any, inspect.StructType]) -> None:
    for part in _parts(kind):
        if isinstance(part, inspect.StructType) and part.cls not in structs:
            structs[part.cls] = part
            for field in part.fields:
                _gather_structs(field.type, structs)


def _mark_times(struct: inspect.StructType, properties: Json) -> None:
    """msgspec calls a plain `datetime` a string, since it might lack an offset. Ours never do."""
    for field in struct.fields:
        if any(isinstance(part, inspect.DateTimeType) for part in _parts(field.type)):
            schema = properties[field.encode_name]
            for choice in schema.get("anyOf", [schema]):
                if (one := choice.get("items", choice)).get("type") == "string":
                    one["format"] = "date-time"


def _public_name(name: str) -> str:
    """Generated clients use it. msgspec tells two structs of one name apart by their modules."""
    if page := re.fullmatch(r"Page_(\w+)_", name):
        return f"{page[1]}Page"
    *modules, own = name.split(".")
    return "".join(modules[-1:]).title().replace("_", "") + own
