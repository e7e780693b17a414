"""The browser's credentials and logins. A password goes in and never comes out."""

from fastapi import APIRouter
from pydantic import SecretStr

from deskhand.desk import browser
from deskhand.server.given import Body, Line, TheDesk

router = APIRouter()


class CredentialDraft(Body):
    name: Line
    site: Line
    user: Line = ""
    password: SecretStr


@router.get("/credentials")
async def list_credentials(desk: TheDesk) -> list[browser.Credential]:
    return browser.credentials(desk)


@router.put("/credentials", status_code=204)
async def save_credential(desk: TheDesk, body: CredentialDraft) -> None:
    """Adds it, or replaces the one of that name."""
    await browser.save(
        desk, browser.Credential(body.name, body.site, body.user), body.password.get_secret_value()
    )


@router.delete("/credentials/{name}", status_code=204)
async def remove_credential(desk: TheDesk, name: Line) -> None:
    await browser.remove(desk, name)


@router.get("/browser/logins")
async def list_logins(desk: TheDesk) -> list[str]:
    """The sites whose cookies or storage the browser keeps."""
    return await browser.logins(desk)


@router.delete("/browser/logins", status_code=204)
async def clear_logins(desk: TheDesk, site: Line | None = None) -> None:
    """Those of one site, or all."""
    await browser.clear(desk, site)
