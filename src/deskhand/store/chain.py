"""The hash chain of a list, and the key that signs its head."""

import hashlib
import os
from functools import cached_property
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from deskhand.blobs.disk import save
from deskhand.core.codec import canonical
from deskhand.core.errors import DeskhandError


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def link(previous: str, list_id: str, seq: int, at: float, actor: object, kind: str, digest: str) -> str:
    """An event's hash. It covers the data by digest, so the data can be kept elsewhere or erased."""
    return digest_of(canonical([previous, list_id, seq, at, actor, kind, digest]))


def signed_by(public_key: str, list_id: str, seq: int, head: str, signature: str) -> bool:
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        key.verify(bytes.fromhex(signature), _statement(list_id, seq, head))
    except (InvalidSignature, ValueError, TypeError):
        return False
    return True


class Signer:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        """Make the key if there is none. The caller keeps other processes out."""
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            save(self.path, Ed25519PrivateKey.generate().private_bytes_raw(), durable=True)
            os.chmod(self.path, 0o600)

    def sign(self, list_id: str, seq: int, head: str) -> str:
        return self._key.sign(_statement(list_id, seq, head)).hex()

    @cached_property
    def public_key(self) -> str:
        return self._key.public_key().public_bytes_raw().hex()

    @cached_property
    def _key(self) -> Ed25519PrivateKey:
        try:
            return Ed25519PrivateKey.from_private_bytes(self.path.read_bytes())
        except (FileNotFoundError, ValueError):
            raise DeskhandError(
                f"The journal's signing key {self.path} is missing or damaged. Restore it from a backup."
            ) from None


def _statement(list_id: str, seq: int, head: str) -> bytes:
    return canonical(["deskhand journal head", list_id, seq, head])
