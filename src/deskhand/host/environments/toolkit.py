"""The libraries, programs and fonts that commands have."""

from deskhand.host.site import Site


def toolkit(site: Site) -> str:
    return ""
