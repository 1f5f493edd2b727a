"""Applications."""

from server.http.routing import Routes

route = Routes("Applications")
