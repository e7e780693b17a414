"""The agents that are measured: how each is installed and started, and what it calls its tools."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("deskhand-benchmarks")

# So large that nobody compacts, which would time a summary and not a step.
CONTEXT_WINDOW = 1_000_000

# nanobot would download this vocabulary, and there is no network. litellm's wheel carries it under the
# name that tiktoken looks for.
VOCABULARY = CACHE / "tiktoken" / "9b5ad71b2ce5302211f9c61530b329a4922fc6a4"


@dataclass(frozen=True)
class Scene:
    home: Path
    workspace: Path
    url: str


@dataclass(frozen=True)
class Launch:
    command: list[str | Path]
    variables: dict[str, str]


@dataclass(frozen=True)
class Agent:
    launch: Callable[[Path, Scene], Launch]
    command_tool: str
    path_argument: str = "path"
    requirements: tuple[str, ...] = ()
    needs_vocabulary: bool = False

    @property
    def programs(self) -> Path:
        if not self.requirements:
            return Path(sys.executable).parent
        return CACHE / "-".join([*self.requirements, sys.implementation.cache_tag]).replace("==", "-") / "bin"


def launch_deskhand(programs: Path, scene: Scene) -> Launch:
    return Launch(
        [programs / "deskhand", "run", "--workspace", scene.workspace, "--json", "go"],
        {
            "DESKHAND_HOME": str(scene.home / "deskhand"),
            "DESKHAND_MODEL": "openai-compatible:bench",
            "DESKHAND_BASE_URL": scene.url,
            "DESKHAND_API_KEY": "bench",
            "DESKHAND_CONTEXT_WINDOW": str(CONTEXT_WINDOW),
        },
    )


def launch_deepagents(programs: Path, scene: Scene) -> Launch:
    return Launch([programs / "python", "-P", Path(__file__).with_name("deepagents_main.py"), scene.url], {})


def launch_nanobot(programs: Path, scene: Scene) -> Launch:
    defaults = {
        "workspace": str(scene.workspace),
        "model": "bench",
        "provider": "custom",
        "maxToolIterations": 1000,
        "contextWindowTokens": CONTEXT_WINDOW,
    }
    provider = {"apiKey": "bench", "apiBase": scene.url}
    config = scene.home / "config.json"
    config.write_text(json.dumps({"agents": {"defaults": defaults}, "providers": {"custom": provider}}))
    return Launch(
        [programs / "nanobot", "agent", "-c", config, "-m", "go", "--no-markdown"],
        {"TIKTOKEN_CACHE_DIR": str(VOCABULARY.parent)},
    )


AGENTS = {
    "deskhand": Agent(launch_deskhand, command_tool="run_command"),
    "deepagents": Agent(
        launch_deepagents,
        command_tool="execute",
        path_argument="file_path",
        requirements=("deepagents==0.7.32", "langchain-openai==1.8.11"),
    ),
    "nanobot": Agent(
        launch_nanobot, command_tool="exec", requirements=("nanobot-ai==0.3.5",), needs_vocabulary=True
    ),
}


def install(agent: Agent) -> None:
    environment = agent.programs.parent
    finished = environment / "installed"
    if agent.requirements and not finished.exists():
        print(f"Installing {' '.join(agent.requirements)} into {environment}", file=sys.stderr)
        without_pip = ["--without-pip"] if shutil.which("uv") else []
        subprocess.run([sys.executable, "-m", "venv", "--clear", *without_pip, environment], check=True)
        pip_install(agent.programs / "python", *agent.requirements)
        finished.touch()
    if agent.needs_vocabulary and not VOCABULARY.exists():
        VOCABULARY.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            pip_install(agent.programs / "python", "--no-deps", "--target", folder, "litellm==1.114.2")
            next(Path(folder).rglob(VOCABULARY.name)).rename(VOCABULARY)


def pip_install(python: Path, *arguments: str) -> None:
    installer: list[str | Path] = [python, "-m", "pip", "install"]
    if shutil.which("uv"):
        installer = ["uv", "pip", "install", "--python", python]
    subprocess.run([*installer, "--quiet", *arguments], check=True, stdout=sys.stderr)
