"""The three ways in: a text, a text with its triggers, and a text with only its event types."""

from transformers import pipeline

import modeling_spare  # noqa: F401  (registers the task)

extract = pipeline("event-extraction")
text = "Police arrested Mara Quill in Leeds on Monday, a week after a bomb killed two guards."
trigger = {"start": text.index("arrested"), "end": text.index("arrested") + len("arrested")}
inputs = {
    "From raw text": text,
    "With a trigger": {
        "text": text,
        "events": [{"event_type": "Justice.ArrestJailDetain.Unspecified", "trigger": trigger}],
    },
    "With a type": {"text": text, "events": [{"event_type": "Life.Die.Unspecified"}]},
}

for title, events in zip(inputs, extract(list(inputs.values())), strict=True):
    print(title)
    for event in events:
        roles = ", ".join(f"{argument['role']}={argument['word']}" for argument in event["arguments"])
        print(f"  {event['event_type']} ({event['score']:.2f}): {roles}")
