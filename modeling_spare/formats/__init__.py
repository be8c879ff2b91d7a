"""Reading documents, and writing results."""

from .readers import Corpus, read_documents
from .rows import Columns

__all__ = ["Columns", "Corpus", "read_documents"]
