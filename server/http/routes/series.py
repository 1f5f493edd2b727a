"""Recurring visits."""

from server.http.routing import Routes

route = Routes("Recurring visits")
