"""Serve a web page on which you paste a text and see its events."""

import argparse

from ..display.demo import launch_demo
from .options import add_model_options, pipeline_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, help="default: 7860, or the next free one")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    launch_demo(pipeline_from(args), args.host, server_port=args.port)
    return 0
