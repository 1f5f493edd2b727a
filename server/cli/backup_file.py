"""A backup: pg_dump's custom archive, then one line that pg_restore ignores.

The line names the newest migration and gives a digest of all before it, because the archive has
no checksum over its table of contents.
"""

import hashlib
import os
import re
from typing import IO

_ARCHIVE = b"PGDMP"
_SEAL = re.compile(rb"\nDoorstep backup at (\w+\.sql) sha256 ([0-9a-f]{64})\n\Z")
_LONGEST_SEAL = 400


class UnfitBackup(Exception):
    """The message follows the file's name."""


def seal(file: IO[bytes], migration: str) -> None:
    file.seek(0, os.SEEK_END)
    file.write(f"\nDoorstep backup at {migration} sha256 ".encode())
    file.write(_digest(file, file.tell()) + b"\n")
    file.flush()


def is_sealed(file: IO[bytes]) -> bool:
    return _find_seal(file) is not None


def check_seal(file: IO[bytes]) -> str:
    """The newest migration of the database that it holds."""
    found = _find_seal(file)
    if found is None:
        file.seek(0)
        if file.read(len(_ARCHIVE)) == _ARCHIVE:
            raise UnfitBackup("is cut short, or is a dump that `doorstep backup` did not make.")
        raise UnfitBackup("is not a Doorstep backup.")
    if _digest(file, file.seek(0, os.SEEK_END) - len(found[2]) - 1) != found[2]:
        raise UnfitBackup("is damaged: its contents do not match its checksum.")
    return found[1].decode()


def _find_seal(file: IO[bytes]) -> re.Match[bytes] | None:
    file.seek(max(file.seek(0, os.SEEK_END) - _LONGEST_SEAL, 0))
    return _SEAL.search(file.read())


def _digest(file: IO[bytes], length: int) -> bytes:
    file.seek(0)
    digest = hashlib.sha256()
    while piece := file.read(min(2**20, length - file.tell())):
        digest.update(piece)
    return digest.hexdigest().encode()
