"""Runs at the start of every Python that a command starts, so it imports nothing until matplotlib is."""

import os
import sys

_HERE = os.path.dirname(__file__)


class _Watcher:
    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if not name.startswith("matplotlib."):
            return None
        import deskhand_charts  # type: ignore[import-not-found]

        return deskhand_charts.find_spec(name, path)


def _run_the_one_this_hides() -> None:
    """Homebrew's Python, for one, finds its packages through its own."""
    for folder in sys.path:
        if folder != _HERE and os.path.isfile(file := os.path.join(folder, "sitecustomize.py")):
            with open(file, "rb") as source:
                exec(compile(source.read(), file, "exec"), {"__name__": __name__, "__file__": file})
            return


sys.meta_path.insert(0, _Watcher())  # type: ignore[arg-type]
_run_the_one_this_hides()
