"""The sync rule, on messages in an order that a node cannot be made to send."""

from doorstep_client.sync import Collections


def offer(id, version, type="offer"):
    return {"type": type, "booking_id": id, "version": version}


def part(more, **versions):
    offers = [{"booking_id": id, "version": version} for id, version in versions.items()]
    return {"type": "pool", "offers": offers, "more": more}


def held(collection):
    return {id: item["version"] for id, item in collection.items()}


def test_an_overtaken_message_is_no_news_even_after_a_removal():
    app = Collections()
    app.apply(part(False, a=2))
    messages = [offer("a", 1), offer("a", 2), offer("b", 5, "offer_closed"), offer("b", 4)]
    assert [app.apply(one) for one in messages] == [None, messages[1], messages[2], None]
    assert held(app.pool) == {"a": 2}


def test_a_snapshot_counts_once_it_is_whole_and_forgets_removals_and_a_broken_one():
    app = Collections()
    app.apply(part(False, a=1))
    app.apply(offer("b", 9, "offer_closed"))
    assert app.apply(part(True, lost=1)) is None
    app.lose_sync()
    app.apply(part(True, c=1))
    assert (held(app.pool), app.pool.synced) == ({"a": 1}, False)
    assert app.apply(part(False, d=1)) == part(False, c=1, d=1)
    app.apply(offer("b", 3))
    assert (held(app.pool), app.pool.synced) == ({"c": 1, "d": 1, "b": 3}, True)


def test_a_merchant_drops_a_booking_that_is_over_or_another_s():
    app = Collections()
    app.apply({"type": "welcome", "role": "merchant", "id": "me"})
    for id, version, state, merchant_id in [
        *[(id, 1, "grabbed", "me") for id in "abc"],
        ("a", 2, "cancelled", "me"),
        ("b", 2, "grabbed", "rival"),
        ("b", 1, "grabbed", "me"),
    ]:
        booking = {"id": id, "version": version, "state": state, "merchant_id": merchant_id}
        app.apply({"type": "booking", "booking": booking})
    assert held(app.bookings) == {"c": 1}
