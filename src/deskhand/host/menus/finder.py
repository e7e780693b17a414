"""Quick Actions for Finder: Automator workflows of one step."""

import plistlib
import shutil
from pathlib import Path

from deskhand.host.menus.entries import ENTRIES, LABELS, Entry

WHERE = "in Finder under Quick Actions or Services"

_FINDER = "com.apple.finder"
_AS_ARGUMENTS = 1


def add(language: str) -> None:
    for entry in ENTRIES:
        label = entry.labels[language]
        (contents := _bundle(label) / "Contents").mkdir(parents=True, exist_ok=True)
        (contents / "Info.plist").write_bytes(plistlib.dumps(_service(label)))
        (contents / "document.wflow").write_bytes(plistlib.dumps(_workflow(entry)))


def remove() -> bool:
    there = [bundle for bundle in map(_bundle, LABELS) if bundle.exists()]
    for bundle in there:
        shutil.rmtree(bundle)
    return bool(there)


def _bundle(label: str) -> Path:
    return Path.home() / "Library" / "Services" / f"{label}.workflow"


def _service(label: str) -> dict[str, object]:
    service = {
        "NSMenuItem": {"default": label},
        "NSMessage": "runWorkflowAsService",
        "NSRequiredContext": {"NSApplicationIdentifier": _FINDER},
        "NSSendFileTypes": ["public.item"],
    }
    return {"NSServices": [service]}


def _workflow(entry: Entry) -> dict[str, object]:
    strings = {"Container": "List", "Types": ["com.apple.cocoa.string"]}
    step = {
        "ActionBundlePath": "/System/Library/Automator/Run Shell Script.action",
        "ActionName": "Run Shell Script",
        "ActionParameters": {
            "CheckedForUserDefaultShell": True,
            "COMMAND_STRING": entry.shell_line,
            "inputMethod": _AS_ARGUMENTS,
            "shell": "/bin/sh",
            "source": "",
        },
        "AMAccepts": {**strings, "Optional": True},
        "AMActionVersion": "2.0.3",
        "AMProvides": strings,
        "BundleIdentifier": "com.apple.RunShellScript",
        "Class Name": "RunShellScriptAction",
    }
    about = {
        "presentationMode": 15,
        "serviceApplicationBundleID": _FINDER,
        "serviceInputTypeIdentifier": "com.apple.Automator.fileSystemObject",
        "serviceOutputTypeIdentifier": "com.apple.Automator.nothing",
        "serviceProcessesInput": 0,
        "workflowTypeIdentifier": "com.apple.Automator.servicesMenu",
    }
    return {
        "AMDocumentVersion": "2",
        "actions": [{"action": step}],
        "connectors": {},
        "workflowMetaData": about,
    }
