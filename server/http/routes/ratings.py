"""Ratings."""

from server.http.routing import Routes

route = Routes("Ratings")
