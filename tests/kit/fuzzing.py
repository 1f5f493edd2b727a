"""Seeded damage to bytes. `FUZZ_ROUNDS=100 pytest -k mangled` does a hundred times as much."""

import os

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))


def mangled(chance, data, pieces, start=0):
    """From `start` on, up to three places get one of `pieces`, noise, or a part of the data."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at, source = chance.randint(min(start, len(data)), len(data)), chance.randint(0, len(data))
        choices = [chance.choice(pieces), chance.randbytes(2), data[source : source + 12], b""]
        [piece] = chance.choices(choices, weights=(6, 1, 1, 1))
        data[at : at + chance.randint(0, 4)] = piece
    return bytes(data)
