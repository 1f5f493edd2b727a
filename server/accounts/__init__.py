"""Accounts, the ways to sign in to them, and tokens."""
