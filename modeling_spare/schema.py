"""Event types, their roles and their prompts."""

import difflib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .documents import Document, InputError

SCHEMA_FORMAT = 1
_BUILT_IN = Path(__file__).parent / "schemas"
_MENTION = re.compile(r"\{([^{}|]+)(?:\|([^{}]+))?\}")


def plain_words(name: str) -> str:
    """`ExplosiveDevice` or `explosive_device` as `explosive device`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower() or name


@dataclass(frozen=True)
class EventType:
    """An event type. In its prompt, `{Role}` or `{Role|wording}` marks each mention of a role."""

    name: str
    roles: tuple[str, ...]
    prompt: str = ""

    def __post_init__(self) -> None:
        if len(set(self.roles)) < len(self.roles):
            raise InputError(f"event type {self.name!r} lists a role twice. Repeat it in the prompt instead.")
        mentioned = {role for _, role in self.pieces() if role is not None}
        if mentioned != set(self.roles):
            raise InputError(
                f"the prompt of {self.name!r} mentions {sorted(mentioned)}, but its roles are {sorted(self.roles)}. "
                "Mention every role as {Role}, and no others."
            )

    @classmethod
    def with_default_prompt(cls, name: str, roles: Sequence[str]) -> "EventType":
        """The default prompt is written out, so that a schema file shows what there is to edit."""
        can_write = not any(set(role) & set("{|}") for role in roles)
        return cls(name, tuple(roles), ", ".join(f"{{{role}}}" for role in roles) if can_write else "")

    @property
    def wording(self) -> str:
        """The most specific part of the name in plain words: `Life.Die.Unspecified` is `die`."""
        parts = [part for part in self.name.split(".") if part.lower() not in ("", "unspecified", "n/a")]
        return plain_words(parts[-1] if parts else self.name)

    def pieces(self, use_prompt: bool = True) -> list[tuple[str, str | None]]:
        """The prompt as (text, the role it mentions or None). The default prompt lists the roles."""
        pieces: list[tuple[str, str | None]] = []
        if not (self.prompt and use_prompt):
            for role in self.roles:
                pieces += [(",", None), (plain_words(role), role)]
            return pieces[1:]
        parts = _MENTION.split(self.prompt)
        pieces.append((parts[0], None))
        for role, wording, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            pieces += [(wording or plain_words(role), role), (after, None)]
        return pieces


@dataclass(frozen=True)
class Schema:
    """The event types that a model can find, in the order of its type ids."""

    event_types: tuple[EventType, ...]

    def __post_init__(self) -> None:
        names = [event_type.name for event_type in self.event_types]
        if not names:
            raise InputError("a schema needs at least one event type. Add one, or give documents that hold events.")
        if len(self.type_ids) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"event type {twice!r} is listed twice. Keep one entry.")

    @cached_property
    def type_ids(self) -> dict[str, int]:
        return {event_type.name: index for index, event_type in enumerate(self.event_types)}

    @cached_property
    def columns(self) -> list[tuple[str, str]]:
        """Every (event type, role): the columns of the slotted table, in the order of their ids."""
        return [(event_type.name, role) for event_type in self.event_types for role in event_type.roles]

    @cached_property
    def column_ids(self) -> dict[tuple[str, str], int]:
        return {column: index for index, column in enumerate(self.columns)}

    def require_type(self, name: str, place: str) -> None:
        """Raise an error that offers the nearest known types, unless `name` is one."""
        if name in self.type_ids:
            return

        def likeness(known: str) -> float:
            forms = [known.lower(), *known.lower().split(".")]
            return max(difflib.SequenceMatcher(None, name.lower()[:200], form).ratio() for form in forms)

        nearest = ", ".join(sorted(self.type_ids, key=likeness, reverse=True)[:3])
        raise InputError(f"{place}: the model has no event type {name!r}. The nearest known types are {nearest}.")

    def to_dict(self) -> dict[str, Any]:
        entries = [{"name": t.name, "roles": list(t.roles), "prompt": t.prompt} for t in self.event_types]
        return {"format_version": SCHEMA_FORMAT, "event_types": entries}

    @classmethod
    def from_dict(cls, data: object) -> "Schema":
        if not isinstance(data, Mapping) or not isinstance(data.get("event_types"), list):
            raise InputError('a schema must be a dict with a list "event_types".')
        version = data.get("format_version", SCHEMA_FORMAT)
        if str(version) != str(SCHEMA_FORMAT):
            raise InputError(
                f"the schema has format {version!r}; this release reads {SCHEMA_FORMAT}. Upgrade modeling-spare."
            )
        return cls(tuple(_event_type(entry, index) for index, entry in enumerate(data["event_types"])))

    @classmethod
    def load(cls, source: str | Path) -> "Schema":
        """Read a schema file, or a built-in schema by its name."""
        built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.json"))}
        path = built_in.get(str(source), Path(source))
        if not path.is_file():
            raise InputError(f"{source}: no such schema. Give a JSON file or one of: {', '.join(built_in)}.")
        try:
            return cls.from_dict(json.loads(path.read_bytes()))
        except ValueError as error:
            raise InputError(f"{source} is not a valid schema: {error}") from None

    @classmethod
    def infer(cls, documents: Iterable[Document]) -> "Schema":
        """The types and roles that the documents use, with default prompts."""
        roles: dict[str, set[str]] = {}
        for document in documents:
            for event in document.get("events", []):
                roles.setdefault(event["event_type"], set()).update(item["role"] for item in event["arguments"])
        return cls(tuple(EventType.with_default_prompt(name, sorted(roles[name])) for name in sorted(roles)))


def _event_type(entry: object, index: int) -> EventType:
    match entry:
        case {"name": str(name), "roles": list(roles), **rest} if all(isinstance(n, str) and n for n in (name, *roles)):
            prompt = rest.pop("prompt", None) or ""
            if isinstance(prompt, str) and not rest:
                return EventType(name, tuple(roles), prompt)
    raise InputError(
        f'event_types[{index}] must hold "name" (a string), "roles" (a list of strings) and optionally "prompt" '
        f"(a string), got {repr(entry)[:200]}."
    )
