"""Personal data."""

from server.http.routing import Routes

route = Routes("Personal data")
