"""The Gradio Space. Set the variable SPARE_MODEL to serve another model than the bundled one."""

import os

from modeling_spare import DEFAULT_MODEL
from modeling_spare.display.demo import launch_demo
from modeling_spare.pipeline_spare import load_pipeline

# A Space sets GRADIO_SERVER_NAME, so that its proxy can reach the app.
host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
launch_demo(load_pipeline(os.environ.get("SPARE_MODEL", DEFAULT_MODEL)), host)
