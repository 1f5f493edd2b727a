"""The API's description of itself: OpenAPI for the routes, and AsyncAPI for the socket."""
