"""Planning."""

from server.http.routing import Routes

route = Routes("Planning")
