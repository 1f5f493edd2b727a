"""Other servers that carry news to sockets, and one kind of client for them and Doorstep."""
