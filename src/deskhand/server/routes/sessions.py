"""Whether the server is there, and signing in to it."""

from dataclasses import dataclass

from fastapi import APIRouter, Request

router = APIRouter()
unguarded = APIRouter()


@dataclass(frozen=True)
class Health:
    status: str


@dataclass(frozen=True)
class SignInCode:
    code: str


@dataclass(frozen=True)
class SignedIn:
    token: str


@unguarded.get("/health")
async def health() -> Health:
    return Health("ok")


@router.post("/sign-in/codes")
async def new_code(request: Request) -> SignInCode:
    """A code that signs one browser in, at `/#code=CODE`, within five minutes."""
    return SignInCode(request.app.state.credentials.new_code())


@router.post("/sign-in")
async def sign_in(request: Request) -> SignedIn:
    """Takes a code as its credential, once."""
    return SignedIn(request.app.state.credentials.token)
