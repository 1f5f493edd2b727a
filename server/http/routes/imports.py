"""Imports."""

from server.http.routing import Routes

route = Routes("Imports")
