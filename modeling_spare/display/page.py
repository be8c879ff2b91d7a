"""One self-contained HTML page of documents and their events: a file, a notebook cell, or the demo's result."""

import html
import io
import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any, BinaryIO

# A browser holds the whole page in memory. This is some 25,000 news articles.
MAX_CHARACTERS = 100_000_000


def write_page(documents: Iterable[Mapping[str, Any]], file: BinaryIO) -> None:
    """Each document has `text` and `events`, and optionally `id`. Any other keys are shown under its heading."""
    page, style, script = (files(__package__).joinpath(f"viewer.{kind}").read_bytes() for kind in ("html", "css", "js"))
    head, tail = page.replace(b"/* style */", style).replace(b"/* script */", script).split(b"/* documents */")
    file.write(head + b"[")
    for index, document in enumerate(documents):
        # With "<" escaped, no text can end the script element that holds it.
        file.write(b",\n" * (index > 0) + json.dumps(document, default=str).replace("<", "\\u003c").encode("ascii"))
    file.write(b"]" + tail)


class EventPage:
    """Shows in a notebook: `EventPage([{"text": text, "events": extract(text)}])`."""

    def __init__(self, documents: Iterable[Mapping[str, Any]], height: int = 600) -> None:
        page = io.BytesIO()
        write_page(documents, page)
        self.html, self.height = page.getvalue().decode(), height

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height}px; border: 0"
        page = html.escape(self.html)
        return f'<iframe title="Events" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
