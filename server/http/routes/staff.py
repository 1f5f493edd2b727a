"""Staff."""

from server.http.routing import Routes

route = Routes("Staff")
