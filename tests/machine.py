"""logind, NetworkManager, GNOME's session and a screen saver, as stand-ins on a private D-Bus."""

import os
import select
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from jeepney import DBusAddress, HeaderFields, MessageType, new_error, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.threading import ReceiveStopped, open_dbus_connection

from tests.driver import eventually

LOGIN, ROOT = "org.freedesktop.login1", "/org/freedesktop/login1"
NETWORK, NETWORK_PATH = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
SAVER, SAVER_PATH = "org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver"
_CONFIG = """<busconfig><listen>unix:path={}/bus</listen><auth>EXTERNAL</auth><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
_SIGNATURES = {bool: "b", str: "s", int: "u", list: "a(so)"}


class StandInMachine:
    """The user is logged in at an unlocked screen, and Deskhand runs in no session, as a service does."""

    def __init__(self):
        self.manager = {"PreparingForSleep": False, "PreparingForShutdown": False}
        self.network, self.user = {"State": 70}, {"State": "active", "Linger": False}
        self.sessions, self.own_session, self.saving = {}, None, False
        self.gnome_inhibitors, self._locks = set(), []
        # A socket's path has to be short.
        self._folder = tempfile.TemporaryDirectory(prefix="bus", dir="/tmp")
        (config := Path(self._folder.name, "bus.conf")).write_text(_CONFIG.format(self._folder.name))
        command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
        self._daemon = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.address = self._daemon.stdout.readline().strip()
        self._bus = open_dbus_connection(self.address, enable_fds=True)
        for name in (LOGIN, NETWORK, SAVER, "org.gnome.SessionManager"):
            self._bus.send(message_bus.RequestName(name))
            while self._bus.receive(timeout=60).header.message_type is not MessageType.method_return:
                pass
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        self.log_in("2")

    def held(self):
        """The inhibitor locks, as (what, mode)."""
        return {(what, mode) for what, mode, end in self._locks if not select.select([end], [], [], 0)[0]}

    def kept_awake(self):
        return ("sleep", "block") in self.held()

    def sleep(self):
        """Like `shut_down`, it waits for Deskhand's delay lock, and returns once that is let go."""
        self._prepare("Sleep", True)

    def wake(self):
        self._prepare("Sleep", False)

    def shut_down(self, *, wait=True):
        self._prepare("Shutdown", True, wait)

    def boot(self):
        self._prepare("Shutdown", False)

    def connect(self, online):
        self.network["State"] = 70 if online else 20
        self._emit(NETWORK_PATH, NETWORK, "StateChanged", "u", self.network["State"])

    def log_in(self, session, kind="wayland"):
        about = {"Id": session, "Type": kind, "Class": "user"}
        self.sessions[session] = about | {"State": "active", "Active": True, "LockedHint": False}
        self.user["State"] = "active"
        self._emit(ROOT, f"{LOGIN}.Manager", "SessionNew", "so", session, _path(session))

    def log_out(self, *, quietly=False):
        """`quietly`, the signal has not arrived yet."""
        self.user["State"] = "lingering" if self.user["Linger"] else "closing"
        for session in self.sessions.values():
            session.update(State="closing", Active=False)
        if not quietly:
            self._change_sessions(State="closing", Active=False)

    def lock(self, locked=True):
        self._change_sessions(LockedHint=locked)

    def switch_user(self, away=True):
        self._change_sessions(Active=not away, State="online" if away else "active")

    def save_screen(self, saving=True):
        self.saving = saving
        self._emit(SAVER_PATH, SAVER, "ActiveChanged", "b", saving)

    def close(self):
        self._bus.interrupt()
        self._thread.join()
        self._bus.close()
        self._daemon.kill()
        self._daemon.communicate()
        self._folder.cleanup()
        for *_, end in self._locks:
            os.close(end)

    def _prepare(self, what, begins, wait=True):
        if begins:
            eventually(lambda: ("sleep:shutdown", "delay") in self.held())
        self.manager[f"PreparingFor{what}"] = begins
        self._emit(ROOT, f"{LOGIN}.Manager", f"PrepareFor{what}", "b", begins)
        if begins and wait:
            eventually(lambda: ("sleep:shutdown", "delay") not in self.held())

    def _change_sessions(self, **changes):
        for name, session in self.sessions.items():
            session.update(changes)
            body = (f"{LOGIN}.Session", _variants(changes), [])
            self._emit(_path(name), "org.freedesktop.DBus.Properties", "PropertiesChanged", "sa{sv}as", *body)

    def _emit(self, path, interface, member, signature, *body):
        self._bus.send(new_signal(DBusAddress(path, interface=interface), member, signature, body))

    def _serve(self):
        with suppress(ReceiveStopped):
            while message := self._bus.receive():
                if message.header.message_type is MessageType.method_call:
                    self._answer(message)

    def _answer(self, message):
        def reply(signature=None, *body):
            self._bus.send(new_method_return(message, signature, body))

        path, member = (message.header.fields[each] for each in (HeaderFields.path, HeaderFields.member))
        match member, *message.body:
            case "GetAll", interface:
                reply("a{sv}", _variants(self._objects()[path, interface]))
            case "GetUser", _:
                reply("o", f"{ROOT}/user/self")
            case "GetSessionByPID", _ if self.own_session:
                reply("o", _path(self.own_session))
            case ("GetActive",):
                reply("b", self.saving)
            case "Inhibit", str(what), str(), str(), "block" | "delay" as mode:
                ours, theirs = os.pipe()
                self._locks.append((what, mode, ours))
                reply("h", theirs)
                os.close(theirs)
            case "Inhibit", str(), int(), str(), 4:
                self.gnome_inhibitors.add(cookie := message.header.serial)
                reply("u", cookie)
            case "Uninhibit", cookie:
                self.gnome_inhibitors.discard(cookie)
                reply()
            case _:
                self._bus.send(new_error(message, "org.freedesktop.DBus.Error.InvalidArgs"))

    def _objects(self):
        sessions = dict(self.sessions)
        user = self.user | {"Sessions": [(name, _path(name)) for name in sessions]}
        return {
            (ROOT, f"{LOGIN}.Manager"): self.manager,
            (f"{ROOT}/user/self", f"{LOGIN}.User"): user,
            (NETWORK_PATH, NETWORK): self.network,
        } | {(_path(name), f"{LOGIN}.Session"): each for name, each in sessions.items()}


def _path(session):
    return f"{ROOT}/session/_3{session}"


def _variants(values):
    return {name: (_SIGNATURES[type(value)], value) for name, value in values.items()}
