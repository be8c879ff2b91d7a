"""A custom handler for Inference Endpoints. It runs the checkpoint's own code, so it needs no modeling-spare."""

from typing import Any

from transformers import pipeline


class EndpointHandler:
    def __init__(self, path: str = "") -> None:
        self.extract = pipeline("event-extraction", model=path, trust_remote_code=True)  # type: ignore[call-overload]

    def __call__(self, data: dict[str, Any]) -> Any:
        """`inputs` is whatever the pipeline takes, and `parameters` holds its options."""
        if "inputs" not in data:
            raise ValueError('The request needs "inputs": a text, a document, or a list of them.')
        return self.extract(data["inputs"], **(data.get("parameters") or {}))
