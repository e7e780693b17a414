"""deepagents has no command of its own. Its environment runs this, in the workspace, with a model's URL."""

import sys
from pathlib import Path

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from langchain_openai import ChatOpenAI

agent = create_deep_agent(
    model=ChatOpenAI(model="bench", base_url=sys.argv[1], api_key="bench"),
    backend=LocalShellBackend(root_dir=Path.cwd(), inherit_env=True),
)
agent.invoke({"messages": [{"role": "user", "content": "go"}]}, {"recursion_limit": 10_000})
