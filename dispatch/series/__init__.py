"""Recurring visits: a series makes ordinary bookings, turn by turn."""
