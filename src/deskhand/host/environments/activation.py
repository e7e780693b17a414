"""How commands come to see a workspace's packages."""

import os
from collections.abc import Sequence

from deskhand.host.environments.generations import Generation
from deskhand.host.shell.environment import Additions
from deskhand.host.shell.installation import python_folder


def additions(generations: Sequence[Generation]) -> Additions:
    folders = {generation.source: generation.folder for generation in generations}
    programs, variables = [], {}
    if pip := folders.get("pip"):
        programs.append(f"{pip}/bin")
    if npm := folders.get("npm"):
        programs.append(f"{npm}/node_modules/.bin")
        variables["NODE_PATH"] = f"{npm}/node_modules"
    if conda := folders.get("conda"):
        # Many of its packages bring a Python along, which has none of the office libraries.
        if os.path.lexists(f"{conda}/bin/python"):
            programs.append(python_folder())
        programs.append(f"{conda}/bin")
        variables["CONDA_PREFIX"] = conda
    return Additions(tuple(programs), variables)
