"""The places of a live problem, and the travel between them, worked out as it is asked for."""

import numpy as np

from core.geo import EARTH_RADIUS_KM, Location
from core.settings import Settings
from dispatch.pool.planning.solver.day import Floats, Index

# Live times are whole microseconds, which floats hold exactly.
MINUTE = 60e6


class Atlas:
    def __init__(self, places: list[Location], settings: Settings) -> None:
        self.number = {place: n for n, place in enumerate(dict.fromkeys(places))}
        self._settings = settings
        lat, lng = np.radians([(place.lat, place.lng) for place in self.number]).T
        self._axes = np.cos(lat) * np.cos(lng), np.cos(lat) * np.sin(lng), np.sin(lat)
        self.roads: Floats | None = None

    def km(self, a: Index, b: Index) -> Floats:
        chord = np.sqrt(sum((axis[a] - axis[b]) ** 2 for axis in self._axes))
        return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / 2, 1)))

    def between(self, a: Index, b: Index) -> tuple[Floats, Floats]:
        """Roads may lengthen the gap that a grab asks for (`travel_time`), but never shorten it."""
        minutes = self.km(a, b) / self._settings.travel_kmh * 60
        needed = np.maximum(np.rint(minutes), self._settings.travel_minutes)
        if self.roads is not None:
            by_road = self.roads[a, b]
            needed = np.fmax(needed, by_road)
            minutes = np.where(np.isnan(by_road), minutes, by_road)
        # In about whole seconds, so that equal plans tie exactly.
        return np.rint(minutes * 64) / 64, needed * MINUTE

    def longest_leg(self) -> float:
        """In minutes, or more."""
        radius_km = self.km(0, np.arange(len(self.number))).max()
        straight = 2 * radius_km / self._settings.travel_kmh * 60
        by_road = 0 if self.roads is None else np.nanmax(self.roads, initial=0)
        return float(max(straight, by_road)) + 1
