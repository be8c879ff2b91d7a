"""Reading and writing: `Corpus` streams texts to extract from, and `load_annotations` reads annotated data."""

from .annotations import load_annotations, read_annotations, write_annotations
from .readers import Corpus, read_documents
from .rows import Columns

__all__ = ["Columns", "Corpus", "load_annotations", "read_annotations", "read_documents", "write_annotations"]
