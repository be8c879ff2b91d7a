"""Universal Dependencies trees as event documents.

A verb is a `Clause` and a noun with dependents is a `Noun`; their dependents are the arguments. That teaches the
decoder to follow grammar, lists included, before it sees any real event. The same trees give role attention its
predicates, subjects and objects.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from modeling_spare.documents import Argument, Document, Event, SyntaxSpan
from modeling_spare.formats.tokens import TokenText

from .builder import CorpusBuilder

DOCUMENT_WORDS = 70
NOUNS = ("NOUN", "PROPN", "PRON", "NUM")
_CORE_ROLES = {
    "nsubj": "Agent",
    "nsubj:xsubj": "Agent",
    "obl:agent": "Agent",
    "obj": "Patient",
    "nsubj:pass": "Patient",
    "iobj": "Goal",
    "nmod:poss": "Owner",
    "compound": "Modifier",
}
_PREPOSITION_ROLES = {
    **dict.fromkeys(["in", "at", "on", "near", "inside", "outside", "across", "throughout", "around"], "Place"),
    **dict.fromkeys(["to", "into", "onto", "toward", "towards", "against"], "Goal"),
    **dict.fromkeys(["from", "off", "out_of"], "Source"),
    "with": "Instrument",
    "by": "Agent",
    "of": "Patient",
}
_TIMES = re.compile(
    r"\d.*|\w*day|days|time|year|month|week|weekend|morning|night|moment|january|february|march|april|may|june|july"
    r"|august|september|october|november|december",
    re.IGNORECASE,
)
_SYNTAX = {"nsubj": "subject", "obj": "object", "iobj": "object"}


class Token(NamedTuple):
    form: str
    tag: str
    head: int
    relation: str
    edges: list[tuple[int, str]]  # enhanced dependencies: they reach through lists, control and relative clauses


class UdClauses(CorpusBuilder):
    """Universal Dependencies English EWT (CC BY-SA 4.0), with its verbs and nouns as events."""

    FILES = {split: f"en_ewt-ud-{split}.conllu" for split in ("train", "dev", "test")}  # noqa: RUF012

    def documents(self, path: Path, split: str) -> Iterator[Document]:
        return read_conllu(path)


def read_conllu(path: Path) -> Iterator[Document]:
    for number, tokens in enumerate(_token_runs(path)):
        text = TokenText.joined([token.form for token in tokens])
        yield {
            "id": f"{path.stem}:{number}",
            "text": text.text,
            "events": list(_events(tokens, text)),
            "syntax": list(_syntax(tokens, text)),
        }


def _token_runs(path: Path) -> Iterator[list[Token]]:
    """Runs of consecutive sentences, with heads as indices into the run and -1 for the root."""
    tokens: list[Token] = []
    for block in path.read_text(encoding="utf-8-sig").split("\n\n"):
        if len(tokens) >= DOCUMENT_WORDS:
            yield tokens
            tokens = []
        before = len(tokens) - 1
        for fields in (line.split("\t") for line in block.split("\n")):
            if fields[0].isdigit():
                links = [edge.split(":", 1) for edge in fields[8].split("|")]
                edges = [(before + int(link[0]), link[1]) for link in links if link[0].isdigit() and link[0] != "0"]
                head = before + int(fields[6]) if int(fields[6]) else -1
                tokens.append(Token(fields[1], fields[3], head, fields[7], edges))
    if tokens:
        yield tokens


def _events(tokens: list[Token], text: TokenText) -> Iterator[Event]:
    arguments: dict[int, list[Argument]] = defaultdict(list)
    for index, token in enumerate(tokens):
        for head, role in _roles(token, tokens):
            start, end = _name_around(index, tokens)
            if not start <= head < end:
                arguments[head].append({"role": role, **text.span(start, end)})
    for index, token in enumerate(tokens):
        if token.tag == "VERB" or (token.tag == "NOUN" and index in arguments):
            event_type = "Clause" if token.tag == "VERB" else "Noun"
            yield {"event_type": event_type, "trigger": text.span(index, index + 1), "arguments": arguments[index]}


def _roles(token: Token, tokens: list[Token]) -> Iterator[tuple[int, str]]:
    if token.tag not in NOUNS:
        return
    for head, relation in token.edges:
        kind, _, preposition = relation.partition(":")
        role = _CORE_ROLES.get(relation) or (_PREPOSITION_ROLES.get(preposition) if kind in ("obl", "nmod") else None)
        if role in ("Place", "Source", "Goal") and _TIMES.fullmatch(token.form):
            continue
        if role and (role not in ("Owner", "Modifier") or tokens[head].tag == "NOUN"):
            yield head, role


def _name_around(index: int, tokens: list[Token]) -> tuple[int, int]:
    """The whole of a proper name, or else the one word: event corpora mark names and head words."""

    def is_part(other: int) -> bool:
        if not 0 <= other < len(tokens) or tokens[index].tag != "PROPN":
            return False
        token = tokens[other]
        joins = token.relation in ("flat", "compound") or (token.relation == "amod" and token.form.istitle())
        return abs(token.head - index) <= abs(other - index) and (joins or token.form == "-")

    start, end = index, index + 1
    while is_part(start - 1):
        start -= 1
    while is_part(end):
        end += 1
    return start + (tokens[start].form == "-" and start < index), end - (
        tokens[end - 1].form == "-" and end > index + 1
    )


def _syntax(tokens: list[Token], text: TokenText) -> Iterator[SyntaxSpan]:
    for index, token in enumerate(tokens):
        label = "predicate" if token.tag == "VERB" else _SYNTAX.get(token.relation.split(":")[0])
        if label:
            yield {"label": label, **text.span(index, index + 1)}


if __name__ == "__main__":
    UdClauses.main()
