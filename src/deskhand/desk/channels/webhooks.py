"""A message as one JSON request. A webhook's URL is often its key, so no error repeats it."""

import asyncio
from base64 import b64encode

from deskhand.core import fencing
from deskhand.core.channels import Unconfirmed
from deskhand.core.codec import canonical
from deskhand.core.errors import DeskhandError, Refused
from deskhand.settings.network import Network
from deskhand.tools.messages import Dispatch

_SECONDS = 30


async def post(name: str, url: str | None, message: Dispatch, network: Network) -> None:
    import httpx2

    if not url:
        raise Refused(f"The webhook {name} has no URL saved. Add it again.")
    await asyncio.to_thread(network.require_url, url)
    files = [{"name": file, "base64": b64encode(content).decode()} for file, content in message.files]
    body = canonical({**vars(message), "files": files})
    headers = {"content-type": "application/json", "idempotency-key": message.id}
    fencing.check()
    try:
        async with (
            httpx2.AsyncClient(timeout=_SECONDS, trust_env=url.startswith("https")) as client,
            client.stream("POST", url, content=body, headers=headers) as answer,
        ):
            status = answer.status_code
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL):
        raise DeskhandError(f"The webhook {name} could not be reached.") from None
    except httpx2.HTTPError:
        raise Unconfirmed(f"The webhook {name} did not answer.") from None
    if status >= 300:
        kind = DeskhandError if status >= 500 or status in (408, 429) else Refused
        raise kind(f"The webhook {name} answered with status {status}.")
