"""Offers to thousands of sockets, beside other servers."""
