"""Making one request of a server, and turning its answer into text and pictures."""

import base64
import json
from collections.abc import Iterable
from contextlib import suppress

import mcp_types as types
from mcp import Client

from deskhand.core import fencing
from deskhand.core.codec import Json
from deskhand.core.connectors import Offered
from deskhand.core.errors import DeskhandError
from deskhand.core.messages import Image
from deskhand.core.orders import Report
from deskhand.host.connectors.removing import Removal

_MOST_IMAGES = 4
_LARGEST_IMAGE = 3_500_000
_SIGNATURES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}


async def request(client: Client, tool: Offered, arguments: Json, removal: Removal | None) -> Report:
    match tool.kind, arguments:
        case "tool", _:
            fencing.check()
            result = await client.call_tool(tool.name, arguments)
            blocks: list[object] = [*result.content]
            if result.structured_content is not None and not any(b.type == "text" for b in result.content):
                blocks.append(json.dumps(result.structured_content, ensure_ascii=False))
            elif removal and result.structured_content is not None:
                blocks = _checkable(result, removal)
            return _report(blocks, removal, failed=bool(result.is_error))
        case "resources", {"uri": str(uri)}:
            return _report((await client.read_resource(uri)).contents, removal)
        case "prompts", {"name": str(name)} if isinstance(given := arguments.get("arguments", {}), dict):
            prompt = await client.get_prompt(name, {key: str(value) for key, value in given.items()})
            parts = (part for each in prompt.messages for part in (f"[{each.role}]", each.content))
            return _report(parts, removal)
    raise DeskhandError(f"The arguments are: {json.dumps(tool.parameters['properties'])}.")


def _checkable(result: types.CallToolResult, removal: Removal) -> list[object]:
    """The structured content in place of prose, unless it only wraps that prose."""
    structured = json.dumps(result.structured_content, ensure_ascii=False)
    prose = [x.text for x in result.content if x.type == "text" and removal.cleaned(x.text) is None]
    wraps = any(json.dumps(text, ensure_ascii=False) in structured for text in prose)
    return [structured] if prose and not wraps else [*result.content]


def _report(blocks: Iterable[object], removal: Removal | None, *, failed: bool = False) -> Report:
    parts = [_part(block) for block in blocks]
    if removal:
        if any(isinstance(part, Image) for part in parts):
            removal.withhold()
        cleaned = [removal.cleaned(part) for part in parts if isinstance(part, str)]
        parts = [*filter(None, cleaned), *removal.notes]
    images = [part for part in parts if isinstance(part, Image)]
    lines = [part for part in parts if isinstance(part, str)]
    if images:
        lines.append(f"[Pictures: {len(images)}, of which at most {_MOST_IMAGES} are shown.]")
    text = "\n".join(lines) or "[The connector returned nothing.]"
    return Report(text, "failed" if failed else "done", tuple(images[:_MOST_IMAGES]))


def _part(block: object) -> str | Image:
    match block:
        case str(text) | types.TextContent(text=text) | types.TextResourceContents(text=text):
            return text
        case types.EmbeddedResource(resource=resource):
            return _part(resource)
        case types.ResourceLink(name=name, uri=uri):
            return f"[The resource {name}: {uri}]"
        case types.ImageContent(data=data, mime_type=kind) | types.AudioContent(data=data, mime_type=kind):
            return _binary(data, kind)
        case types.BlobResourceContents(blob=data, mime_type=stated):
            return _binary(data, stated or "application/octet-stream")
    return "[Content of an unknown kind is left out.]"


def _binary(encoded: str, kind: str) -> str | Image:
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        return f"[Damaged {kind} is left out.]"
    # By its bytes, since a provider refuses the whole conversation for one picture of the wrong type.
    found = next((media for start, media in _SIGNATURES.items() if data.startswith(start)), None)
    if found and kind.startswith("image/") and len(data) <= _LARGEST_IMAGE:
        return Image(found, base64.b64encode(data).decode())
    if kind.startswith("text/") or kind.endswith(("json", "xml")):
        with suppress(UnicodeDecodeError):
            return data.decode()
    return f"[{len(data):,} bytes of {kind} are left out.]"
