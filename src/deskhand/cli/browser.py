"""`deskhand browser` and `deskhand credential`."""

from typing import Annotated

import typer

from deskhand.cli.output import show, show_json
from deskhand.cli.shared import AsJson, at_desk, secret
from deskhand.desk.desk import Desk

app = typer.Typer(help="See and clear the logins that the agent's browser keeps.", no_args_is_help=True)
credentials = typer.Typer(help="Store what the agent signs in to sites with.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="What the agent calls it, such as erp.")]


@app.command()
def logins(as_json: AsJson = False) -> None:
    """List the sites whose cookies or storage it keeps."""
    from deskhand.desk import browser

    sites = at_desk(browser.logins, tidy=False)
    if as_json:
        show_json([{"site": site} for site in sites])
        return
    for line in sites or ["The browser keeps no logins."]:
        show(line)


@app.command()
def clear(site: Annotated[str | None, typer.Argument(help="Only this one.")] = None) -> None:
    """Sign it out, by deleting its cookies and storage. Stored credentials stay."""
    from deskhand.desk import browser

    at_desk(lambda desk: browser.clear(desk, site), tidy=False)
    show(f"The browser is signed out of {site or 'every site'}.")


@credentials.command()
def add(
    name: Name,
    site: Annotated[str, typer.Argument(help="The address of its sign-in page.")],
    user: Annotated[str, typer.Option(help="The user name.")] = "",
) -> None:
    """Store a credential, or replace one. The password is asked for, or read from standard input."""
    from deskhand.desk import browser

    browser.checked(credential := browser.Credential(name, site, user))
    password = secret("Password")

    async def work(desk: Desk) -> None:
        origin = await browser.save(desk, credential, password)
        show(f"Saved {name}, for {origin} only. Its password is in {desk.models.keys.where()}.")

    at_desk(work, tidy=False)


@credentials.command("list")
def list_(as_json: AsJson = False) -> None:
    """List them, without their passwords."""
    from deskhand.desk import browser

    async def work(desk: Desk) -> None:
        stored = browser.credentials(desk)
        if as_json:
            show_json([vars(each) for each in stored])
            return
        for each in stored:
            show(f"{each.name:<12} {each.site}  {each.user}".rstrip())
        if not stored:
            show("There is no credential. `deskhand credential add NAME SITE --user USER` adds one.")

    at_desk(work, tidy=False)


@credentials.command()
def remove(name: Name) -> None:
    """Forget one, with its password. The browser stays signed in until `deskhand browser clear`."""
    from deskhand.desk import browser

    at_desk(lambda desk: browser.remove(desk, name), tidy=False)
    show(f"Removed {name}.")
