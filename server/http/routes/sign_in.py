"""Signing in."""

from server.http.routing import Routes

route = Routes("Signing in")
