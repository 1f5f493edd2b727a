"""Doorstep's client for asyncio: HTTP calls, and a socket that keeps itself in sync."""

from doorstep_client.calls import Doorstep, Reply
from doorstep_client.live import Live
from doorstep_client.problems import Problem
from doorstep_client.sync import Collection, Json, is_over

__all__ = ["Collection", "Doorstep", "Json", "Live", "Problem", "Reply", "is_over"]
