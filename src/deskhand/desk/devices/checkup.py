"""Whether other devices can reach this hub, as far as can be told from here."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted
from deskhand.desk.desk import Desk
from deskhand.host.presence import reached_at, running_at
from deskhand.settings.remote import entrance

_DAYS_OF_WARNING = 7


async def examine(desk: Desk) -> tuple[Literal["ok", "limited"], str]:
    paired = counted(len(await desk.devices.current()), "device")
    if not (wanted := entrance(desk.settings.remote, desk.folders)):
        return "ok", f"{paired} paired. The server is for this computer only, until you set remote.url"
    if (
        wanted.certificate
        and ((end := _end_of(wanted.certificate)) - datetime.now(UTC)).days < _DAYS_OF_WARNING
    ):
        return (
            "limited",
            f"The certificate is valid only until {end:%Y-%m-%d}. Renew it, and restart Deskhand.",
        )
    if not await asyncio.to_thread(running_at, desk.folders) or reached_at(desk.folders) != wanted.url:
        return "limited", f"Deskhand does not serve {wanted.url} now. Start or restart `deskhand serve`."
    return "ok", f"{paired} paired, at {wanted.url}"


def _end_of(certificate: Path) -> datetime:
    from cryptography import x509

    try:
        return x509.load_pem_x509_certificates(certificate.read_bytes())[0].not_valid_after_utc
    except ValueError:
        raise DeskhandError(
            f"{certificate} is not a certificate in PEM form. Mend remote.certificate."
        ) from None
