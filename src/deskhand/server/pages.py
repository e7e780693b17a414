"""The built app. It holds nothing of the user's, so it needs no credential."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from deskhand.server.frames import FRAMES, frame

BUILT = Path(__file__).with_name("static")


class Pages(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=BUILT, check_dir=False)

    async def check_config(self) -> None:
        if not BUILT.is_dir():
            raise HTTPException(404, "The app has not been built. Start Deskhand with scripts/start.")

    async def get_response(self, path: str, scope: Scope) -> Response:
        """An address with no file's ending is one of the app's own screens."""
        if path in FRAMES:
            return frame(path)
        response = await super().get_response(path if Path(path).suffix else "index.html", scope)
        if path.startswith("assets"):
            response.headers["cache-control"] = "max-age=31536000, immutable"
        return response
