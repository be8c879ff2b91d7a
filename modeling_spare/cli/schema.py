"""Show the event types and roles that a model can find."""

import argparse
import json

from rich.console import Console

from ..display.terminal import schema_table
from ..pipeline_spare import DEFAULT_MODEL, load_config
from ..schema import Schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a model folder or Hub id (default: the bundled model)")
    parser.add_argument("--json", action="store_true", help="print it as a schema file, with its prompts")


def run(args: argparse.Namespace) -> int:
    schema = Schema.from_dict(load_config(args.model).schema)
    if args.json:
        print(json.dumps(schema.to_dict(), indent=2))
    else:
        Console().print(schema_table(schema))
    return 0
