"""When an offer opens to the others, after the merchant who came last time."""

from datetime import UTC, datetime, timedelta

import pytest

from core.settings import Settings
from dispatch.bookings.booking import Booking
from dispatch.pool.head_start import tier_opens_at

POOLED = datetime(2030, 1, 7, tzinfo=UTC)


def after(minutes):
    return POOLED + timedelta(minutes=minutes)


@pytest.mark.parametrize(("start", "opens"), [(7 * 1440, 60), (120, 60), (90, 45), (30, 15)])
def test_a_first_offer_lasts_its_hour_but_at_most_half_the_time_to_the_start(start, opens):
    visit = Booking(
        *("b", "city", "UTC", "", "", "", "s", "", "", 1, 0, ""),
        *(after(start), after(start + 60), "", None, 31, 121, None, "", after(-9000), None),
        pooled_at=POOLED,
        favoured_merchant_id="came",
        favoured_until=after(60),
    )
    openings = [tier_opens_at(visit, tier, Settings()) for tier in range(3)]
    assert openings == [after(opens) + timedelta(seconds=delay) for delay in (0, 3, 6)]
