"""The folders beside this file: what each release offered, stored and answered."""

import json
import lzma
from pathlib import Path

FOLDER = Path(__file__).parent
CONTRACT, DUMP, ANSWERS = "contract.json", "sample.sql.xz", "answers.json.xz"


class Release:
    def __init__(self, folder):
        self.folder = folder

    def __str__(self):
        return self.folder.name

    def contract(self):
        return json.loads(self.read(CONTRACT))

    def read(self, name):
        content = (self.folder / name).read_bytes()
        return (lzma.decompress(content) if name.endswith(".xz") else content).decode()

    def write(self, name, text):
        content = lzma.compress(text.encode()) if name.endswith(".xz") else text.encode()
        (self.folder / name).write_bytes(content)

    def unexcused(self, differences):
        """Correcting a wrong result is no break: `corrections.txt` lists what that changed."""
        file = self.folder / "corrections.txt"
        excused = file.read_text().splitlines() if file.exists() else []
        return [one for one in differences if one not in excused]


RELEASES = [Release(file.parent) for file in sorted(FOLDER.glob(f"*/{CONTRACT}"))]
