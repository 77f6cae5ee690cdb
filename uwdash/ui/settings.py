"""What the operator chose when starting the server. Each choice is also a variable."""

import os
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from uwdash.errors import InputError


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8501
    workspace: Path | None = None
    public_url: str = ""
    video_folders: tuple[Path, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    scheduler: str | None = None
    demo: bool = True

    def __post_init__(self) -> None:
        url = urlsplit(self.public_url)
        plain = url.scheme in ("http", "https") and url.hostname and not (url.query or url.fragment)
        if self.public_url and not plain:
            raise InputError(
                f"The public URL is {self.public_url!r}. Give the address that colleagues type, "
                "such as https://lab.example.org/uwdash."
            )
        for folder in self.video_folders:
            if not folder.expanduser().is_dir():
                raise InputError(f"The video folder {folder} does not exist.")

    @classmethod
    def from_environment(cls, host: str = "127.0.0.1", port: int = 8501) -> Settings:
        """For a server that was started by another program, which chose the address."""
        variable = os.environ.get
        folders = variable("UWDASH_VIDEO_FOLDER", "").split(os.pathsep)
        no_demo = variable("UWDASH_NO_DEMO", "").lower() in ("1", "true", "t", "yes", "y", "on")
        return cls(
            host=host,
            port=port,
            public_url=variable("UWDASH_PUBLIC_URL", ""),
            video_folders=tuple(Path(folder) for folder in folders if folder),
            allowed_hosts=tuple(variable("UWDASH_ALLOW_HOST", "").split()),
            scheduler=variable("UWDASH_SCHEDULER") or None,
            demo=not no_demo,
        )

    @property
    def shared(self) -> bool:
        """Whether other machines are meant to reach the server, so that everyone needs a key."""
        return bool(self.public_url) or not is_loopback(self.host)

    @property
    def base_path(self) -> str:
        """Such as `/uwdash`, or empty."""
        return urlsplit(self.public_url).path.rstrip("/")


def is_loopback(host: str | None) -> bool:
    try:
        address = ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
