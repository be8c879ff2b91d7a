"""A web page on which a person pastes a text and sees its events."""

import os
from typing import Any

from ..documents import InputError
from ..pipeline_spare import EventExtractionPipeline
from .page import EventPage

# A shared server must not let one visitor hold it for minutes.
MAX_CHARACTERS = 200_000
EXAMPLE = (
    "A car bomb exploded outside a police station in Marlow on Monday, killing two officers. "
    "Police later arrested Oren Dahl, and prosecutors charged him with murder."
)


def launch_demo(extract: EventExtractionPipeline, host: str = "127.0.0.1", **options: Any) -> Any:
    """Serve the demo, and return Gradio's app. `options` go to Gradio's `launch`."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    try:
        import gradio
    except ImportError:
        raise InputError("The demo needs Gradio. Install it, or this package's `demo` extra.") from None

    def find(text: str) -> str:
        if len(text) > MAX_CHARACTERS:
            raise gradio.Error(f"The demo takes at most {MAX_CHARACTERS:,} characters. Use `spare extract` for more.")
        try:
            return EventPage([{"id": "Your text", "text": text, "events": extract(text)}])._repr_html_()
        except InputError as error:
            raise gradio.Error(str(error)) from error

    with gradio.Blocks(title="modeling-spare", analytics_enabled=False, fill_width=True) as app:
        gradio.Markdown("# Who did what to whom\nPaste a text to see its events.")
        text = gradio.Textbox(EXAMPLE, label="Text", lines=4)
        button = gradio.Button("Find events", variant="primary")
        button.click(find, text, gradio.HTML())
    # The default theme would have the browser fetch its fonts from a third party.
    theme = gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])
    app.launch(server_name=host, share=False, theme=theme, footer_links=[], ssr_mode=False, **options)
    return app
