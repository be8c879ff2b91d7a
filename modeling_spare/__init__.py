"""Events and their arguments from raw text. Importing this registers the Auto classes and the pipeline task."""

from transformers import AutoConfig, AutoModel

from .bundled import DEFAULT_MODEL, LARGE_MODEL
from .configuration_spare import SpareConfig
from .documents import Document, Event, InputError
from .modeling_spare import SpareForEventArgumentExtraction, SpareOutput
from .pipeline_spare import EventExtractionPipeline, register_task
from .processing_spare import SpareProcessor
from .schema import EventType, Schema

__version__ = "0.1.0"
__all__ = [
    "DEFAULT_MODEL",
    "LARGE_MODEL",
    "Document",
    "Event",
    "EventExtractionPipeline",
    "EventType",
    "InputError",
    "Schema",
    "SpareConfig",
    "SpareForEventArgumentExtraction",
    "SpareOutput",
    "SpareProcessor",
]

AutoConfig.register(SpareConfig.model_type, SpareConfig, exist_ok=True)
AutoModel.register(SpareConfig, SpareForEventArgumentExtraction, exist_ok=True)
register_task()
