"""The two keys of a shared server, in a file that only its operator can read."""

import secrets
from pathlib import Path
from typing import Literal

from filelock import FileLock

from uwdash.files import replacing

Role = Literal["view", "edit"]
ROLES: tuple[Role, ...] = ("view", "edit")


class Keys:
    """Every use reads the disk, so a key that another process rotates stops working at once."""

    def __init__(self, workspace_folder: Path) -> None:
        self.folder = workspace_folder / "keys"

    def key(self, role: Role) -> str:
        """Made when it is first needed."""
        if not (key := self._stored(role)):
            with self._lock():
                key = self._stored(role) or self._replace(role)
        return key

    def rotate(self, role: Role) -> None:
        with self._lock():
            self._replace(role)

    def role_of(self, given: str) -> Role | None:
        for role in ROLES:
            if secrets.compare_digest(given.encode(errors="replace"), self.key(role).encode()):
                return role
        return None

    def _stored(self, role: Role) -> str:
        try:
            return (self.folder / role).read_text("utf-8").strip()
        except FileNotFoundError:
            return ""

    def _lock(self) -> FileLock:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.folder / "lock", mode=0o600)

    def _replace(self, role: Role) -> str:
        key = f"{role}-{secrets.token_hex(20)}"
        with replacing(self.folder / role) as draft:
            draft.touch(0o600)
            draft.write_text(key, "utf-8")
        return key
