"""Stand-ins for systemctl, launchctl and schtasks, which note what they are asked and start nothing."""

import os
from pathlib import Path

_SCRIPT = """#!/bin/sh
here=$(dirname "$0")
[ ! -e "$here/refusal" ] || { cat "$here/refusal" >&2; exit 1; }
case " $* " in
*" is-enabled "* | *" print "* | *" /Query "*) exec cat "$here/enabled" ;;
*" print-disabled "*) exit ;;
*" enable --now "* | *" bootstrap "* | *" /Create "*) echo enabled >"$here/enabled" ;;
*" disable "* | *" bootout "* | *" /Delete "*) rm -f "$here/enabled" ;;
esac
echo "$*" >>"$here/asked"
"""


class Starters:
    def __init__(self, user_home: Path, monkeypatch):
        (folder := user_home / "stand-ins").mkdir()
        self.refusal, self.enabled, self._asked = (folder / name for name in ("refusal", "enabled", "asked"))
        for name in ("systemctl", "launchctl", "schtasks"):
            (folder / name).write_text(_SCRIPT)
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(user_home / ".config"))

    def asked(self):
        return self._asked.read_text().splitlines()
