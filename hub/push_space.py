"""Publish the demo as a Gradio Space, with this checkout's package inside it: python -m hub.push_space OWNER/NAME"""

import argparse
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from modeling_spare import InputError
from modeling_spare.publishing import CARD, GENERATED, publish

ROOT = Path(__file__).parents[1]
_CARD = f"""---
title: modeling-spare
sdk: gradio
python_version: "3.11"
app_file: app.py
license: apache-2.0
---
{GENERATED}

Paste a text to see its events, and who did what to whom.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo_id", metavar="OWNER/NAME")
    parser.add_argument("--public", action="store_true", help="make a new Space public (default: private)")
    args = parser.parse_args()
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(
            ROOT / "modeling_spare", folder / "modeling_spare", ignore=shutil.ignore_patterns("__pycache__")
        )
        for file in ("hub/space/app.py", "LICENSE", "NOTICE"):
            shutil.copy(ROOT / file, folder)
        (folder / "requirements.txt").write_text("\n".join(requirements) + "\n", encoding="utf-8")
        (folder / CARD).write_text(_CARD, encoding="utf-8")
        try:
            print(publish(folder, args.repo_id, repo_type="space", private=not args.public))
        except InputError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
