"""Reports."""

from server.http.routing import Routes

route = Routes("Reports")
