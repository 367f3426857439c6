"""Print kg's requirements, and those of any extras named, without the embedded Cypher engine.

The engine has no build for Linux with glibc before 2.34. All else has, and runs without it.
"""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [line for name in sys.argv[1:] for line in project["optional-dependencies"][name]]
for line in project["dependencies"] + extras:
    if not line.startswith(("arcadedb", "jpype")):
        sys.stdout.write(f"{line}\n")
