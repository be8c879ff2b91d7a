"""brat standoff: a `.txt` file with a `.ann` file, or with the BioNLP tasks' `.a1` and `.a2`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..documents import Document, InputError, offset_advice, span_of
from .span_graph import Link, Losses, Node, SpanGraph
from .text import decode_text

SUFFIXES = (".ann", ".a1", ".a2")
_SPAN = re.compile(r"(T\S+)\s+(\S+) +(\d+ \d+(?:;\d+ \d+)*)(?:[\t ](.*))?")
_EVENT = re.compile(r"(E\S+)((?:\s+\S+:\S+)+)\s*")
_UNSUPPORTED = {
    "R": "relations between entities",
    "*": "equivalences",
    "A": "attributes",
    "M": "attributes",
    "N": "normalisations",
    "#": "notes",
}


def annotation_files(source: Path) -> list[Path]:
    """The annotation files in a folder at any depth, or those of the one document that `source` names."""
    files = source.rglob("*") if source.is_dir() else map(source.with_suffix, SUFFIXES)
    is_brat = source.is_dir() or source.suffix in (*SUFFIXES, ".txt")
    return sorted(f for f in files if is_brat and f.suffix in SUFFIXES and f.is_file() and not f.name.startswith("."))


def read_brat(source: Path, losses: Losses) -> Iterator[SpanGraph | InputError]:
    texts = sorted({file.with_suffix(".txt") for file in annotation_files(source)})
    if source.is_dir():
        losses["texts without an annotation file (left out)"] += len(set(source.rglob("*.txt")) - set(texts))
    graphs = []
    for path in texts:
        name = path.relative_to(source if source.is_dir() else source.parent).with_suffix("").as_posix()
        try:
            graphs.append(_read_document(path, name, losses))
        except InputError as error:
            yield error
    roles = {link.role for graph in graphs for link in graph.links}
    for graph in graphs:
        graph.links = [link._replace(role=_unnumbered(link.role, roles)) for link in graph.links]
        yield graph


def _unnumbered(role: str, roles: set[str]) -> str:
    """`Theme2` is a second `Theme`, but `Arg2` is a role of its own where there is no `Arg`."""
    stems = (role[:cut] for cut in range(1, len(role)) if role[cut:].isdigit())
    return next((stem for stem in stems if stem in roles), role)


def _read_document(path: Path, name: str, losses: Losses) -> SpanGraph:
    files = annotation_files(path)
    if not path.is_file():
        raise InputError(f"{files[0]} has no {path.name} beside it. Put the text there.")
    # brat counts a byte order mark as a character.
    graph = SpanGraph(name, decode_text(path.read_bytes(), str(path), "utf-8"), str(files[-1]))
    events = []
    for file in files[-1:] if files[-1].suffix == ".ann" else files:
        for number, line in enumerate(re.split(r"\r\n?|\n", decode_text(file.read_bytes(), str(file))), 1):
            place, line = f"{file}, line {number}", line.lstrip()
            if span := _SPAN.fullmatch(line):
                if span[1] in graph.nodes:
                    raise InputError(f"{place}: {span[1]} is defined twice. Give each span its own id.")
                graph.nodes[span[1]] = _node(graph.text, span, place, losses)
            elif event := _EVENT.fullmatch(line):
                events.append((place, event[1], [pair.rpartition(":")[::2] for pair in event[2].split()]))
            elif line[:1] in _UNSUPPORTED:
                losses[f"{_UNSUPPORTED[line[0]]} (left out)"] += 1
            elif line:
                raise InputError(f"{place}: {line[:60]!r} is not a brat annotation. Correct or remove the line.")
    for place, key, ((label, trigger), *arguments) in events:
        if trigger not in graph.nodes or key in graph.nodes:
            raise InputError(f"{place}: {key} is defined twice, or its trigger {trigger} not at all. Correct the ids.")
        graph.nodes[key] = Node(label, graph.nodes[trigger].span, is_event=True)
        graph.links += [Link(key, role, target) for role, target in arguments]
    for trigger in {pairs[0][1] for _, _, pairs in events} - {link.target for link in graph.links}:
        del graph.nodes[trigger]
    return graph


def _node(text: str, match: re.Match[str], place: str, losses: Losses) -> Node:
    parts = [[int(offset) for offset in part.split()] for part in match[3].split(";")]
    start, end = min(part[0] for part in parts), max(part[1] for part in parts)
    quoted = match[4] or ""
    agrees = not quoted or quoted.split() == " ".join(text[a:b] for a, b in parts).split()
    if not agrees or not start < end <= len(text):
        advice = offset_advice(text, start, end, quoted)
        raise InputError(f"{place}: span {start}:{end} is {text[start:end][:80]!r}, but quotes {quoted!r}. {advice}")
    if " ".join(text[a:b] for a, b in sorted(parts)).split() != text[start:end].split():
        losses["discontinuous spans (read as one span from first word to last)"] += 1
    return Node(match[2], span_of(text, start, end))


def write_brat(documents: Iterable[Document], folder: Path, losses: Losses) -> None:
    """Write a `.txt` and a `.ann` for each document, named by its id."""
    folder.mkdir()
    taken: set[str] = set()
    for document in documents:
        stem = name = re.sub(r"[^\w.-]+", "_", document["id"].removesuffix(".txt"))[-100:].lstrip("._") or "document"
        while name.lower() in taken:
            name = f"{stem}-{len(taken)}" if name == stem else name + "_"
        taken.add(name.lower())
        losses["ids that are no file name (changed)"] += name != document["id"]
        (folder / f"{name}.txt").write_bytes(document["text"].encode("utf-8", "replace"))
        lines = _lines(SpanGraph.of(document, losses), losses)
        (folder / f"{name}.ann").write_bytes("".join(f"{line}\n" for line in lines).encode("utf-8", "replace"))


def _lines(graph: SpanGraph, losses: Losses) -> Iterator[str]:
    def token(label: str) -> str:
        losses["labels with spaces or colons (written with _)"] += bool(re.search(r"[\s:]", label))
        return re.sub(r"[\s:]", "_", label)

    arguments = dict.fromkeys(graph.nodes, "")
    counts: Counter[object] = Counter()
    for source, role, target in graph.links:
        counts[source, role] += 1
        number = counts[source, role] if counts[source, role] > 1 else ""
        arguments[source] += f" {token(role)}{number}:{'E' if graph.nodes[target].is_event else 'T'}{target}"
    triggers: dict[tuple[str, int, int], object] = {}
    for key, (label, span, is_event, _) in graph.nodes.items():
        label, start = token(label), span["start"]
        shared = triggers.setdefault((label, start, span["end"]), key) if is_event else key
        if shared == key:
            # An annotation is one line, so a span over a line break is written in parts.
            parts = list(re.finditer(r"[^\r\n]+", span["word"]))
            offsets = ";".join(f"{start + part.start()} {start + part.end()}" for part in parts)
            yield f"T{key}\t{label} {offsets}\t{' '.join(part[0] for part in parts)}"
        if is_event:
            yield f"E{key}\t{label}:T{shared}{arguments[key]}"
