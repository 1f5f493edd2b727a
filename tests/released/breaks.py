"""What a program written against one contract would find broken in another.

A contract names each thing that is offered. A thing `has` facts, which must all stay. What it
`takes` are JSON Schemas that may only widen, and what it `gives` are ones that may only grow. A
`$ref` names an entry of the same contract that begins with `schema`; its name is no promise.
"""

from math import inf

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
# For each limit: its keywords, and the sign that makes a tighter one the greater.
_LIMITS = [
    ("minimum", "exclusiveMinimum", 1),
    ("maximum", "exclusiveMaximum", -1),
    *((f"min{what}", None, 1) for what in ("Length", "Items", "Properties")),
    *((f"max{what}", None, -1) for what in ("Length", "Items", "Properties")),
]
_FORMS = ("format", "contentEncoding")
# Whether one of these has widened cannot be worked out, so any change counts.
_RULES = (*_FORMS, "pattern", "multipleOf", "uniqueItems", "propertyNames", "allOf", "not")


def breaks(released, current):
    """Each as a sentence that names the thing and the place in it."""
    sides = {"takes": _Taken(released, current), "gives": _Given(released, current)}
    found = []
    for name, was in released.items():
        if name.startswith("schema "):
            continue
        if (now := current.get(name)) is None:
            found.append(f"{name} is gone")
            continue
        found += [
            f"{name}: {fact} is gone"
            for fact in was.get("has", ())
            if fact not in now.get("has", ())
        ]
        for side, comparer in sides.items():
            parts = comparer.of_fields(_as_object(was, side), _as_object(now, side))
            found += [f"{name}: {side} {why.removeprefix('.')}" for why in parts]
    return found


def _as_object(thing, side):
    return {
        "properties": thing.get(side, {}),
        "required": thing.get("needs", ()) if side == "takes" else (),
    }


class _Comparer:
    """Each reason is the rest of a sentence, such as `.address.text is gone`."""

    def __init__(self, released, current):
        self._released, self._current = released, current
        self._known = {}

    def of(self, was, now):
        pair = id(was), id(now)
        if pair not in self._known:
            # Empty at first, for a schema that holds itself. Both are kept, so no id is reused.
            self._known[pair] = [], was, now
            choices = _choices(was, self._released), _choices(now, self._current)
            self._known[pair] = [*self.of_choices(*choices), *self.of_whole(was, now)], was, now
        return self._known[pair][0]

    def of_whole(self, was, now):
        return []

    def of_fields(self, was, now):
        fields = now.get("properties", {})
        for name, schema in was.get("properties", {}).items():
            whys = self.of(schema, fields[name]) if name in fields else [" is gone"]
            yield from (f".{name}{why}" for why in whys)
        yield from self.of_required(was.get("required", ()), now.get("required", ()), fields)

    def of_parts(self, was, now):
        if "enum" in was and "enum" in now:
            yield from (f" has lost {one!r}" for one in was["enum"] if one not in now["enum"])
        yield from self.of_fields(was, now)
        for keyword in ("items", "additionalProperties"):
            if isinstance(held := was.get(keyword, {}), dict) and (held or keyword in now):
                is_closed = now.get(keyword) is False
                whys = self.of_closed() if is_closed else self.of(held, now.get(keyword, {}))
                yield from (f"[]{why}" for why in whys)
        places = zip(was.get("prefixItems", ()), now.get("prefixItems", ()), strict=False)
        for place, pair in enumerate(places):
            yield from (f"[{place}]{why}" for why in self.of(*pair))


class _Taken(_Comparer):
    def of_choices(self, released, current):
        for was in released:
            tries = [list(self._of_one(was, now)) for now in current if _is_within(was, now)]
            yield from min(tries, key=len, default=[f" may no longer be {_type(was)}"])

    def of_whole(self, was, now):
        if "default" in was and was["default"] != now.get("default"):
            yield f" defaults to {now.get('default')!r}, not {was['default']!r}"

    def of_required(self, was, now, fields):
        return [f".{name} is newly required" for name in now if name not in was]

    def of_closed(self):
        return [" refuses what it does not know"]

    def _of_one(self, was, now):
        if not now:
            return
        if "enum" in now and "enum" not in was:
            yield f" is newly limited to {now['enum']}"
        for closed, open, sign in _LIMITS:
            if _tightness(now, closed, open, sign) > _tightness(was, closed, open, sign):
                yield f" has a tighter {closed}"
        for rule in _RULES:
            if rule in now and now[rule] != was.get(rule):
                yield f" has another {rule}"
        yield from self.of_parts(was, now)


class _Given(_Comparer):
    """A new value among a field's choices is an addition."""

    def of_choices(self, released, current):
        if {} in released:
            return
        if current == [{"type": "null"}] != released:
            yield " is always null"
        for now in current:
            tries = [list(self._of_one(was, now)) for was in released if _is_within(now, was)]
            yield from min(tries, key=len, default=[f" may newly be {_type(now)}"])

    def of_required(self, was, now, fields):
        return [f".{name} is newly optional" for name in was if name in fields and name not in now]

    def of_closed(self):
        return []

    def _of_one(self, was, now):
        for form in _FORMS:
            if form in was and was[form] != now.get(form):
                yield f" has another {form}"
        yield from self.of_parts(was, now)


def _choices(schema, contract):
    """The schemas that a value may fit, none of them a reference or itself a choice."""
    if "$ref" in schema:
        return _choices(contract[schema["$ref"]], contract)
    if among := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for one in among for choice in _choices(one, contract)]
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        types = dict.fromkeys(type(value) for value in values)
        return [{"type": _TYPES[t], "enum": [v for v in values if type(v) is t]} for t in types]
    return [{keyword: value for keyword, value in schema.items() if keyword != "default"}]


def _type(schema):
    return schema.get("type", "anything")


def _is_within(narrow, wide):
    pair = _type(narrow), _type(wide)
    return pair[1] in (pair[0], "anything") or pair == ("integer", "number")


def _tightness(schema, closed, open, sign):
    limits = [(sign * schema[word], word == open) for word in (closed, open) if word in schema]
    return max(limits, default=(-inf, False))
