"""The `spare` command. Each subcommand is a thin layer over a Python function."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

import transformers

from .. import __version__
from ..documents import InputError
from . import check, convert, demo, evaluate, extract, schema, train


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="spare", description="Find the events in a text, and who did what to whom.")
    parser.add_argument("--version", action="version", version=f"modeling-spare {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for module in (extract, train, evaluate, check, convert, schema, demo):
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for tables on a terminal that lacks a character
    logging.basicConfig(format="%(message)s")
    logging.getLogger("modeling_spare").setLevel(logging.INFO)
    transformers.logging.disable_progress_bar()
    try:
        return args.run(args)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would report the pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        print(f"spare {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
