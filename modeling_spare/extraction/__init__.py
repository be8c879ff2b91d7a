"""Extraction over a corpus: as a stream, or as a resumable run that ends in a file."""

from .chunks import Summary, extract_stream
from .run import extract_to_file

__all__ = ["Summary", "extract_stream", "extract_to_file"]
