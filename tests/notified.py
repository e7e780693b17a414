"""A desktop of the test's own: real dunst, on a private bus and a virtual display."""

import re
import subprocess

from tests.driver import eventually

# It names no folder of services, so this bus starts nothing that is installed.
BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
DUNST = "[global]\nmarkup = full\nwidth = 420\n[urgency_normal]\ntimeout = 0\n"


class Desktop:
    def __init__(self, folder, monkeypatch):
        self._folder, self._started = folder, []
        for name, text in {"bus.conf": BUS, "dunstrc": DUNST, "opened": "", "shown": ""}.items():
            (folder / name).write_text(text)
        (browser := folder / "browser").write_text(f'#!/bin/sh\necho "$1" >> "{folder}/opened"\n')
        browser.chmod(0o755)
        bus = self._start("dbus-daemon", f"--config-file={folder}/bus.conf", "--print-address", "--nofork")
        screen = self._start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24")
        address, display = bus.stdout.readline().strip(), screen.stdout.readline().strip()
        assert address and display
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        monkeypatch.setenv("DISPLAY", f":{display}")
        monkeypatch.setenv("BROWSER", str(browser))
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)

    def log_in(self):
        with (self._folder / "shown").open("a") as printed:
            self._dunst = self._start("dunst", "-print", "-config", self._folder / "dunstrc", stdout=printed)
        eventually(lambda: self._control("count", "displayed").isdigit())

    def log_out(self):
        self._dunst.terminate()
        self._dunst.wait()

    def shown(self, count):
        """Each notification so far as dunst got it, once there are that many."""

        def printed():
            text = (self._folder / "shown").read_text("utf-8", "replace")
            found = re.findall(r"\tsummary: '(.*?)'\n\tbody: '(.*?)'\n\t.*?\tactions:(.*?)\n}", text, re.S)
            return len(found) >= count and [(*words, re.findall(r'"(.*?)":', keys)) for *words, keys in found]

        return eventually(printed)

    def showing(self, count):
        eventually(lambda: self._control("count", "displayed") == str(count))

    def click(self):
        """The only one that shows. Returns the link that the browser was given."""
        self.showing(1)
        (opened := self._folder / "opened").write_text("")
        self._control("action", "0")
        self._control("close")  # As a real click does.
        return eventually(lambda: opened.read_text().endswith("\n") and opened.read_text().strip())

    def close(self):
        for process in reversed(self._started):
            process.terminate()
            process.communicate()

    def _control(self, *arguments):
        return subprocess.run(["dunstctl", *arguments], capture_output=True, text=True).stdout.strip()

    def _start(self, *command, stdout=subprocess.PIPE):
        self._started.append(subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL, text=True))
        return self._started[-1]
