"""Runs a pipeline over gold documents under each protocol, or scores saved predictions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..documents import Document, Event, InputError
from ..pipeline_spare import EventExtractionPipeline
from .outcomes import Outcome, compare, one_event_per_type
from .scores import MEASURE_NAMES, MEASURES, summarize

# What the model is given under each protocol: types and triggers, only the types, or only the text.
PROTOCOLS = ("triggers_given", "types_given", "end_to_end")
DEFAULT_PROTOCOLS = ("triggers_given", "end_to_end")
Compared = list[tuple[Document, list[Outcome]]]


def evaluate_model(
    extract: EventExtractionPipeline, gold: Sequence[Document], protocols: Sequence[str] = DEFAULT_PROTOCOLS
) -> dict[str, Any]:
    """Scores by protocol and measure. A protocol that the model or the documents do not allow is left out."""
    return report({protocol: run_protocol(extract, gold, protocol) for protocol in protocols})


def score_predictions(predictions: Sequence[Document], gold: Sequence[Document]) -> dict[str, Any]:
    """Scores by measure. Documents are paired by id."""
    return summarize([outcomes for _, outcomes in compare_documents(predictions, gold)])


def report(results: dict[str, Compared]) -> dict[str, Any]:
    return {
        name: summarize([outcomes for _, outcomes in compared], ("arg_i", "arg_c") if "given" in name else MEASURES)
        for name, compared in results.items()
        if compared
    }


def card_scores(scores: dict[str, Any], data: str, split: str) -> list[dict[str, Any]]:
    """A report as entries for `SpareConfig.measured_scores`, which the model card shows."""
    return [
        {
            "data": data,
            "split": split,
            "measure": f"{MEASURE_NAMES[measure]}, {protocol.replace('_', ' ')}",
            "f1": round(row["f1"], 3),
        }
        for protocol, measures in scores.items()
        for measure, row in measures.items()
    ]


def run_protocol(extract: EventExtractionPipeline, gold: Sequence[Document], protocol: str, **options: Any) -> Compared:
    """Each scored document with its outcomes. A gold event of a type that the model lacks counts as missed."""
    require_events(gold)
    known = extract.spare_processor.schema.type_ids
    inputs: list[Any]
    if protocol == "end_to_end":
        # Where unmarked text may hold events, a detection cannot be called wrong.
        can_detect = extract.model.config.detects != "nothing" and extract.model.config.use_event_types
        gold = [document for document in gold if can_detect and document.get("events_complete", True)]
        inputs = [document["text"] for document in gold]
    else:
        if protocol == "types_given":
            gold = [{**document, "events": one_event_per_type(document["events"])} for document in gold]
        inputs = [{"text": d["text"], "events": [e for e in d["events"] if e["event_type"] in known]} for d in gold]
    predicted: list[list[Event]] = extract(inputs, **options)
    return [(document, compare(events, document["events"])) for events, document in zip(predicted, gold, strict=True)]


def compare_documents(predictions: Sequence[Document], gold: Sequence[Document]) -> Compared:
    require_events(gold)
    require_events(predictions)
    found, wanted = _by_id(predictions, "predictions"), _by_id(gold, "gold documents")
    if unpaired := sorted(found.keys() ^ wanted.keys()):
        side = "gold documents" if unpaired[0] in found else "predictions"
        raise InputError(
            f"Document {unpaired[0]!r} is not among the {side} ({len(unpaired)} ids are on one side only). "
            "Predict exactly the gold file's documents."
        )
    for name, document in wanted.items():
        if found[name]["text"] != document["text"]:
            raise InputError(f"Document {name!r} has another text in the predictions. Predict from the gold file.")
    return [(document, compare(found[name]["events"], document["events"])) for name, document in wanted.items()]


def outcomes_of(compared: Compared, measure: str) -> list[Outcome]:
    return [outcome for _, outcomes in compared for outcome in outcomes if outcome.measure == measure]


def require_events(documents: Sequence[Document]) -> None:
    for document in documents:
        if "events" not in document:
            raise InputError(f'Document {document["id"]!r} has no "events". Add the list, empty if it has none.')


def _by_id(documents: Sequence[Document], side: str) -> dict[str, Document]:
    for name, count in Counter(document["id"] for document in documents).items():
        if count > 1:
            raise InputError(f"{count} {side} have the id {name!r}. Give each its own.")
    return {document["id"]: document for document in documents}
