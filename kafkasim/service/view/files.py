"""The web view's files. They hold no data, so they need no token."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

WEB = Path(__file__).parents[2] / "web"
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_FILES = {
    path.relative_to(WEB).as_posix(): path for path in WEB.rglob("*") if path.suffix in _TYPES
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def home() -> Response:
    return await web_file("index.html")


@router.get("/web/{name:path}")
async def web_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    path = _FILES[name]
    return Response(path.read_bytes(), headers=_HEADERS, media_type=_TYPES[path.suffix])
