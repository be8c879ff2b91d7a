"""Measurements that need a process of their own."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from modeling_spare.formats.jsonl import to_line

# Linux's own high-water mark. `getrusage` would also count the memory of the parent at the fork.
_REPORT_PEAK = """
import re, sys
from modeling_spare.cli import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run_python(*arguments: object) -> str:
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def peak_memory(texts: Sequence[str], precision: str) -> float:
    """The most memory, in GB, that `spare extract` holds while it reads these texts."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        corpus.write_bytes(b"".join(to_line({"text": text}) for text in texts))
        return (
            int(run_python("-c", _REPORT_PEAK, "extract", corpus, "-o", output, "--precision", precision)) * 1024 / 1e9
        )
