"""Publish a model as a complete checkpoint: python -m hub.push MODEL OWNER/NAME"""

import argparse
import sys
from pathlib import Path

from modeling_spare import DEFAULT_MODEL, InputError
from modeling_spare.bundled import locate_model
from modeling_spare.model_card import REQUIREMENTS
from modeling_spare.pipeline_spare import load_pipeline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=locate_model, help="a model folder, `bundled` or `wikievents-large`")
    parser.add_argument("repo_id", metavar="OWNER/NAME")
    parser.add_argument("--public", action="store_true", help="make a new repository public (default: private)")
    parser.add_argument("--revision", help="a branch, made if it is new")
    parser.add_argument("--endpoint", action="store_true", help="add the handler for Inference Endpoints")
    args = parser.parse_args()
    handler = Path(__file__).with_name("handler.py").read_text(encoding="utf-8")
    extra = {"handler.py": handler, "requirements.txt": "\n".join(REQUIREMENTS) + "\n"} if args.endpoint else {}
    try:
        extract = load_pipeline(DEFAULT_MODEL if args.model == "bundled" else args.model, device="cpu")
        print(extract.push_to_hub(args.repo_id, private=not args.public, revision=args.revision, extra_files=extra))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
