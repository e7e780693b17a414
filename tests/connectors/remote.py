"""A remote MCP server on the SDK, on loopback, that wants a sign-in and is its own authorization server."""

import asyncio
import socket
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl, urlencode

import mcp_types as types
import uvicorn
from mcp.server import Server
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

FORM = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}


async def _list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="greet", input_schema={"type": "object"})])


async def _call_tool(context, params):
    if not params.input_responses:
        form = types.ElicitRequestFormParams(message="Whom?", requested_schema=FORM)
        return types.InputRequiredResult(input_requests={"who": types.ElicitRequest(params=form)})
    text = f"Hello, {params.input_responses['who'].content['name']}"
    text += f", with {context.request.headers['authorization']}"
    return types.CallToolResult(content=[types.TextContent(text=text)])


class Remote:
    def __init__(self, origin):
        self.origin, self.url = origin, f"{origin}/mcp"
        self.grants, self.valid = [], None
        self._mcp = Server("remote", on_list_tools=_list_tools, on_call_tool=_call_tool).streamable_http_app()

    async def __call__(self, scope, receive, send):
        own = scope["type"] == "http" and await self._authorize(Request(scope, receive))
        await (own or self._mcp)(scope, receive, send)

    async def _authorize(self, request):
        origin, query = self.origin, request.query_params
        match request.url.path:
            case "/mcp" if request.headers.get("authorization") == f"Bearer {self.valid}":
                return None
            case "/mcp":
                return JSONResponse({}, 401, {"WWW-Authenticate": "Bearer"})
            case "/.well-known/oauth-protected-resource/mcp":
                return JSONResponse({"resource": self.url, "authorization_servers": [origin]})
            case "/.well-known/oauth-authorization-server":
                ends = {
                    f"{name}_endpoint": f"{origin}/{name}"
                    for name in ("authorization", "token", "registration")
                }
                abilities = {
                    "response_types_supported": ["code"],
                    "code_challenge_methods_supported": ["S256"],
                }
                return JSONResponse({"issuer": origin, **ends, **abilities})
            case "/registration":
                return JSONResponse(
                    await request.json() | {"client_id": "one", "token_endpoint_auth_method": "none"}, 201
                )
            case "/authorization":
                return RedirectResponse(
                    f"{query['redirect_uri']}?{urlencode({'code': 'c', 'state': query['state']})}"
                )
            case "/token":
                self.grants.append(dict(parse_qsl((await request.body()).decode()))["grant_type"])
                self.valid = f"access-token-{len(self.grants)}"
                return JSONResponse(
                    {"access_token": self.valid, "token_type": "Bearer", "refresh_token": "again"}
                )
        return JSONResponse({}, 404)


@asynccontextmanager
async def serving():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        remote = Remote(f"http://127.0.0.1:{listener.getsockname()[1]}")
        server = uvicorn.Server(uvicorn.Config(remote, log_config=None, interface="asgi3", ws="none"))
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield remote
        finally:
            server.should_exit = True
            await running
