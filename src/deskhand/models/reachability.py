"""Whether a model's server answers, found out without spending a token."""

from deskhand.core.messages import ModelRef
from deskhand.models.connections import Connections
from deskhand.models.local import engine

_SECONDS = 10


async def problem(model: ModelRef) -> str | None:
    import httpx2

    if model.provider == "local":
        return None if engine.installed() else engine.HOW_TO_INSTALL
    async with Connections() as connections:
        try:
            await connections.client(model.base_url).get(f"{model.base_url}/models", timeout=_SECONDS)
        except httpx2.HTTPError as error:
            cause = str(error) or "no answer"
            return f"{model} does not answer at {model.base_url} ({cause}). Check that address."
    return None
