"""The built app. It holds nothing of the user's, so it needs no credential."""

import mimetypes
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from deskhand.server.frames import FRAMES, frame

BUILT = Path(__file__).with_name("static")
NOT_BUILT = "The app has not been built. Start Deskhand with scripts/start, which builds it."

# The system's own list may lack these or, on Windows, have them wrong, and a browser then refuses the file.
_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}


class Pages(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=BUILT, check_dir=False)
        for ending, kind in _TYPES.items():
            mimetypes.add_type(kind, ending)

    async def check_config(self) -> None:
        if not BUILT.is_dir():
            raise HTTPException(404, NOT_BUILT)

    async def get_response(self, path: str, scope: Scope) -> Response:
        """An address with no file's ending is one of the app's own screens."""
        if path in FRAMES:
            return frame(path)
        file = Path(path if Path(path).suffix else "index.html")
        response = await super().get_response(str(file), scope)
        if file.parts[0] == "assets":
            response.headers["cache-control"] = "max-age=31536000, immutable"
        return response
