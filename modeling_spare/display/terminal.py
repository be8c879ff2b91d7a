"""Tables for a terminal."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import regex
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from ..documents import Span
from ..evaluation.errors import Mistake
from ..evaluation.scores import MEASURE_NAMES
from ..schema import Schema


def events_table(document: Mapping[str, Any]) -> RenderableType:
    title = _plain(document["id"], "bold")
    if not document["events"]:
        return Group(title, "  No events found.\n")
    table = _table("Event", "Trigger", "Score", "Arguments")
    for event in document["events"]:
        arguments = [
            Text.assemble(_plain(item["role"], "cyan"), ": ", _located(item), (f" {item['score']:.2f}", "dim"))
            for item in event["arguments"]
        ]
        trigger = _located(event["trigger"]) if event["trigger"] else ""
        table.add_row(_plain(event["event_type"]), trigger, f"{event['score']:.2f}", Text("\n").join(arguments))
    return Group(title, table)


def print_scores(scores: dict[str, Any], details: bool) -> None:
    """`scores` is by protocol, then by measure."""
    tables: list[RenderableType] = []
    for protocol, measures in scores.items():
        table = _table(
            protocol.replace("_", " ").capitalize(), *_SCORE_COLUMNS, "F1, 95% interval", "Calibration error"
        )
        tables.append(table)
        for measure, row in measures.items():
            interval = "{:.1f} to {:.1f}".format(*(100 * bound for bound in row["interval"]))
            error = f"{row['calibration_error']:.3f}" if "calibration_error" in row else ""
            table.add_row(MEASURE_NAMES[measure], *_score_cells(row), interval, error)
            for key in ("by_type", "by_role"):
                if details and key in row:
                    tables.append(part := _table(f"{MEASURE_NAMES[measure]} {key.replace('_', ' ')}", *_SCORE_COLUMNS))
                    for name, values in row[key].items():
                        part.add_row(_plain(name), *_score_cells(values))
    Console(width=None if sys.stdout.isatty() else 140).print(*tables)


def print_mistakes(protocol: str, mistakes: Iterable[Mistake]) -> None:
    print(f"{protocol.replace('_', ' ').capitalize()}: [[trigger]], <<argument>>")
    for document, kind, label, context in mistakes:
        print(_plain(f"{document}: {kind}: {label}"), _plain(context), sep="\n    ")


def schema_table(schema: Schema) -> RenderableType:
    table = _table("Event type", "Roles")
    for event_type in schema.event_types:
        table.add_row(_plain(event_type.name), _plain(", ".join(event_type.roles)))
    return table


_SCORE_COLUMNS = ("Precision", "Recall", "F1", "Support")


def _score_cells(scores: dict[str, Any]) -> list[str]:
    return [*(f"{100 * scores[key]:.1f}" for key in ("precision", "recall", "f1")), str(scores["support"])]


def _table(*headers: str) -> Table:
    return Table(*(Column(header, overflow="fold") for header in headers), box=box.SIMPLE_HEAD)


def _located(span: Span) -> Text:
    return Text.assemble(_plain(span["word"], "bold"), (f" {span['start']}:{span['end']}", "dim"))


def _plain(text: str, style: str = "") -> Text:
    """Users' text on one line, with neither markup nor terminal escapes."""
    return Text(regex.sub(r"[\s\p{Cc}\p{Cs}]+", " ", text), style)
