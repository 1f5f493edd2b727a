"""The web pages and their files."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from aiohttp import web

_SERVER = Path(__file__).parents[1]
# A wheel carries the folder inside `server`; a checkout has it beside.
STATIC = _SERVER / "static" if (_SERVER / "static").is_dir() else _SERVER.parent / "static"
APPS = ("customer", "merchant", "worker", "operator")

_IMPORT_MAP = re.compile(rb'<script type="importmap">(.*?)</script>', re.DOTALL)


def _headers(path: Path) -> dict[str, str]:
    """An import map can only be inline, so the policy of its page names it by hash."""
    maps = _IMPORT_MAP.findall(path.read_bytes()) if path.suffix == ".html" else []
    hashes = "".join(f" 'sha256-{b64encode(sha256(text).digest()).decode()}'" for text in maps)
    return {
        "Content-Security-Policy": (
            f"default-src 'self'; script-src 'self'{hashes}; img-src 'self' data: blob:; "
            "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
        ),
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }


def page_routes(home_page: str) -> list[web.RouteDef]:
    files = {
        f"/static/{path.relative_to(STATIC).as_posix()}": path
        for path in STATIC.rglob("*")
        if path.is_file()
    }
    files["/"] = STATIC / home_page
    for name in ("board", *APPS):
        files[f"/{name}"] = files[f"/{name}/"] = STATIC / name / "index.html"
    # A service worker may only look after the pages at or below its own address.
    files["/worker-offline.js"] = STATIC / "worker" / "service-worker.js"

    async def send(request: web.Request) -> web.FileResponse:
        path = files[request.path]
        return web.FileResponse(path, headers=_headers(path))

    return [web.get(url, send) for url in files]
