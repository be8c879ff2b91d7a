"""Download a model, check that it is whole, and save it in a new folder: python -m hub.pull OWNER/NAME FOLDER"""

import argparse
import sys
from pathlib import Path

from modeling_spare import InputError, SpareForEventArgumentExtraction


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo_id", metavar="OWNER/NAME")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--revision", help="a branch, tag or commit")
    parser.add_argument("--subfolder", default="")
    args = parser.parse_args()
    if args.folder.exists():
        sys.exit(f"{args.folder} exists, and is not overwritten. Give a new folder.")
    try:
        place = {"revision": args.revision or "main", "subfolder": args.subfolder}
        SpareForEventArgumentExtraction.from_pretrained(args.repo_id, **place).save_pretrained(args.folder)
    except (InputError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
