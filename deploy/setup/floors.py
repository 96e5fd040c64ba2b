"""Prints pip's constraints for the oldest version of each dependency that pyproject.toml allows."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"]:
    floor = re.match(r"([\w.-]+)(?:\[.*?\])?>=([\d.]+)", requirement)
    if floor is None:
        sys.exit(f"pyproject.toml gives no floor for {requirement}")
    print(f"{floor[1]}=={floor[2]}")
