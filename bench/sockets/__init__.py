"""Ten thousand sockets: idle beside other servers, and all connecting at once."""
