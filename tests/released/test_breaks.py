"""The two comparers, on small examples of each kind of break and of addition."""

import pytest

from tests.released.answers import differences
from tests.released.breaks import breaks
from tests.released.releases import Release

TEXT, WHOLE, NUMBER, NULL = ({"type": one} for one in ("string", "integer", "number", "null"))


def struct(required="", **fields):
    return {"type": "object", "properties": fields, "required": required.split()}


def either(*choices):
    return {"anyOf": list(choices)}


def array(items, **limits):
    return {"type": "array", "items": items, **limits}


def changed(side, was, now):
    found = breaks(*({"route": {side: {"body": one}}} for one in (was, now)))
    return [why.removeprefix(f"route: {side} body") for why in found]


# Each is a break, and the way back is none.
NARROWER_REQUESTS = [
    (struct(a=TEXT), struct(), ".a is gone"),
    (struct(a=TEXT), struct("a", a=TEXT), ".a is newly required"),
    (NUMBER, WHOLE, " may no longer be number"),
    (either(TEXT, NULL), TEXT, " may no longer be null"),
    ({}, TEXT, " may no longer be anything"),
    (TEXT, {"enum": ["a"]}, " is newly limited to ['a']"),
    ({"enum": ["a", "b"]}, {"const": "a"}, " has lost 'b'"),
    (WHOLE, WHOLE | {"minimum": -5}, " has a tighter minimum"),
    (WHOLE | {"maximum": 9}, WHOLE | {"maximum": 8}, " has a tighter maximum"),
    (NUMBER | {"minimum": 0}, NUMBER | {"exclusiveMinimum": 0}, " has a tighter minimum"),
    (TEXT | {"maxLength": 9}, TEXT | {"maxLength": 8}, " has a tighter maxLength"),
    (TEXT, TEXT | {"pattern": "^a"}, " has another pattern"),
    (array(TEXT), array(TEXT, minItems=1), " has a tighter minItems"),
    (array(struct(a=NUMBER)), array(struct(a=WHOLE)), "[].a may no longer be number"),
    ({"prefixItems": [NUMBER]}, {"prefixItems": [WHOLE]}, "[0] may no longer be number"),
    (struct(), struct() | {"additionalProperties": False}, "[] refuses what it does not know"),
    (WHOLE | {"default": 5}, WHOLE, " defaults to None, not 5"),
]
POORER_ANSWERS = [
    (struct("a", a=TEXT), struct(), ".a is gone"),
    (struct("a", a=TEXT), struct(a=TEXT), ".a is newly optional"),
    (WHOLE, NUMBER, " may newly be number"),
    (TEXT, either(TEXT, NULL), " may newly be null"),
    (TEXT, {}, " may newly be anything"),
    (TEXT | {"format": "date-time"}, TEXT, " has another format"),
    ({"enum": ["a", "b"]}, {"enum": ["a"]}, " has lost 'b'"),
    (array(either(struct(a=TEXT), NULL)), array(either(struct(), NULL)), "[].a is gone"),
]


@pytest.mark.parametrize(
    ("side", "cases"), {"takes": NARROWER_REQUESTS, "gives": POORER_ANSWERS}.items()
)
def test_each_narrowing_is_named_and_its_opposite_passes(side, cases):
    for wide, narrow, why in cases:
        assert changed(side, wide, narrow) == [why]
        assert changed(side, narrow, wide) == changed(side, wide, wide) == [], why


def test_another_type_is_a_break_either_way_and_so_is_a_new_field_that_is_required():
    assert changed("takes", TEXT, WHOLE) == [" may no longer be string"]
    assert changed("gives", TEXT, WHOLE) == [" may newly be integer"]
    assert changed("gives", either(TEXT, NULL), NULL) == [" is always null"]
    assert changed("takes", struct(), struct("a", a=TEXT)) == [".a is newly required"]


def test_a_thing_or_a_fact_may_be_added_and_never_taken_away():
    less = {"route": {"has": ["role admin"]}, "command": {"takes": {"--port": WHOLE}}}
    more = {
        "route": {"has": ["role admin", "role support"], "gives": {"304": {}}},
        "command": {"takes": {"--port": WHOLE, "--host": TEXT}},
        "code taken": {},
    }
    assert breaks(less, more) == []
    assert breaks(more, less) == [
        "route: role support is gone",
        "route: gives 304 is gone",
        "command: takes --host is gone",
        "code taken is gone",
    ]
    demanding = less | {"command": more["command"] | {"needs": ["--host"]}}
    assert breaks(less, demanding) == ["command: takes --host is newly required"]


def test_a_schema_is_followed_under_any_name_even_into_itself():
    def contract(name, **fields):
        itself = {"$ref": f"schema {name}"}
        return {"route": {"gives": {"200": itself}}, f"schema {name}": struct(up=itself, **fields)}

    assert breaks(contract("Old", a=TEXT), contract("New", a=TEXT)) == []
    assert breaks(contract("Old", a=TEXT), contract("New")) == ["route: gives 200.a is gone"]


def test_an_answer_may_gain_fields_and_rows_but_keeps_every_value():
    def page(*items):
        return {"items": list(items), "next": None}

    def after(*items):
        return list(differences(page(row), page(*items), "page"))

    row = {"id": "a", "paid": 1, "crew": ["w"]}
    assert after({"id": "new"}, row | {"more": 1}) == []
    assert after() == ["page.items.a is gone"]
    assert after({"id": "a", "paid": 1}) == ["page.items.a.crew is gone"]
    assert after(row | {"paid": True}) == ["page.items.a.paid was 1, and is True"]
    assert after(row | {"crew": ["w", "w"]}) == ["page.items.a.crew was ['w'], and is ['w', 'w']"]


def test_only_a_listed_correction_is_excused(tmp_path):
    (tmp_path / "corrections.txt").write_text("# It was a fen short.\npage.total was 1, and is 2\n")
    found = ["page.total was 1, and is 2", "page.due is gone"]
    assert Release(tmp_path).unexcused(found) == ["page.due is gone"]
