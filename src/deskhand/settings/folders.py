"""Where settings and stored data live."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folders:
    config: Path
    data: Path

    @classmethod
    def find(cls, home: str | os.PathLike[str] | None = None) -> "Folders":
        if home := home or os.environ.get("DESKHAND_HOME"):
            folder = Path(home).expanduser().resolve()
            return cls(folder, folder)
        import platformdirs

        user = platformdirs.PlatformDirs("deskhand", appauthor=False)
        return cls(user.user_config_path.resolve(), user.user_data_path.resolve())

    @property
    def scenes(self) -> Path:
        return self.data / "scenes"

    @property
    def recordings(self) -> Path:
        return self.data / "recordings"

    @property
    def settings_file(self) -> Path:
        return self.config / "settings.toml"

    @property
    def server_address(self) -> Path:
        """Holds the server's URL while it runs."""
        return self.data / "run" / "server"

    @property
    def remote_address(self) -> Path:
        """Holds the URL for other devices, a space and `:PORT`, while the server listens for them."""
        return self.data / "run" / "remote"

    @property
    def service_log(self) -> Path:
        return self.data / "service.log"

    @property
    def browser(self) -> Path:
        return self.data / "browser"

    @property
    def containers(self) -> Path:
        return self.data / "containers"

    def loan(self, hub: str) -> Path:
        """What this computer keeps about a hub that it works for."""
        return self.data / "hubs" / hub

    def connector(self, name: str) -> Path:
        return self.data / "connectors" / name

    def create(self) -> None:
        for folder in (self.config, self.data):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
