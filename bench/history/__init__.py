"""Everyday calls with a long past and a short one: `python -m bench.history`."""
