"""What the settings file says of a credential for a site. Its password is in the key store."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, field_validator

from deskhand.core.environments import Environment
from deskhand.core.errors import WrongCall
from deskhand.core.web_addresses import Address

CredentialName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]


class CredentialSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    site: str
    """The one origin on which it is filled in."""
    user: str = Field("", max_length=320, pattern=r"^[^\x00-\x1f\x7f]*$")
    environment: Environment = ""

    @field_validator("site")
    @classmethod
    def _origin(cls, text: str) -> str:
        try:
            return Address.of(text).origin
        except WrongCall:
            raise ValueError(
                "write it as the address of the sign-in page, such as https://example.com"
            ) from None


def key_name(credential: str) -> str:
    return f"credential:{credential}"
