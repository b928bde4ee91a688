"""Which lemmas use which: in one graph or, if that would be a tangle, in one for each file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Final

from boundcheck.report.catalogue import Catalogue, weakest
from boundcheck.report.figures import graph
from boundcheck.report.model import Block, Graph, Heading, Node, Paragraph
from boundcheck.run.results import LemmaResult

_LEGEND: Final = (
    "A line runs down from each lemma to those that use it. A disc holds, and so does all that it "
    "uses. A half disc holds given its own cited or unchecked premises, which a lemma that uses it "
    "must show or trust in turn. A ring has proved steps, but uses a lemma that does not hold. A "
    "diamond is unknown, and a cross is false."
)
_BY_FILE: Final = (
    "The files come first, each with the mark of its weakest lemma, and without the lines that "
    "others imply. A file’s own graph shows in grey the lemmas that it takes from other files."
)
_MOST_LEMMAS: Final = 30  # in a graph of several files


def dependencies(catalogue: Catalogue) -> Iterator[Block]:
    yield Paragraph((_LEGEND,))
    if len(catalogue.lemmas) <= _MOST_LEMMAS or len(catalogue.by_file) == 1:
        yield _graph(_lemmas(catalogue.lemmas, catalogue))
        return
    anchors = {file: f"graph-{catalogue.file_anchor(file)}" for file in catalogue.by_file}
    yield Paragraph((_BY_FILE,))
    yield _graph(_files(catalogue, anchors))
    for file, lemmas in catalogue.by_file.items():
        yield Heading(file, anchors[file])
        yield _graph(_lemmas(lemmas, catalogue))


def _graph(nodes: Sequence[Node]) -> Graph:
    rows = graph.ordered(nodes)
    return Graph(rows, graph.draw(rows))


def _lemmas(lemmas: Sequence[LemmaResult], catalogue: Catalogue) -> list[Node]:
    """With those that they use, whose own uses are left out."""

    def node(anchor: str) -> Node:
        lemma = catalogue.at(anchor)
        standing, uses = catalogue.standing(lemma), catalogue.uses[anchor]
        return Node(anchor, lemma.name, standing, uses, lemma.lemma.title)

    own = {anchor: node(anchor) for anchor in map(catalogue.anchor, lemmas)}
    others = {used: None for each in own.values() for used in each.uses if used not in own}
    return [*own.values(), *(replace(node(each), uses=(), is_foreign=True) for each in others)]


def _files(catalogue: Catalogue, anchors: Mapping[str, str]) -> list[Node]:
    home = {
        catalogue.anchor(lemma): anchors[file]
        for file, lemmas in catalogue.by_file.items()
        for lemma in lemmas
    }
    uses: dict[str, dict[str, None]] = {anchor: {} for anchor in anchors.values()}
    for lemma, file in home.items():
        uses[file] |= {home[used]: None for used in catalogue.uses[lemma] if home[used] != file}
    direct = _reduced(uses)
    return [
        Node(anchors[file], file, weakest(map(catalogue.standing, lemmas)), direct[anchors[file]])
        for file, lemmas in catalogue.by_file.items()
    ]


def _reduced(uses: Mapping[str, Mapping[str, None]]) -> dict[str, tuple[str, ...]]:
    """Without the edges that others imply."""
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError:  # the parts of a LaTeX paper may use one another
        return dict.fromkeys(uses, ())
    beneath: dict[str, set[str]] = {}
    direct = {}
    for file in order:
        implied = set[str]().union(*(beneath[used] for used in uses[file]))
        direct[file] = tuple(used for used in uses[file] if used not in implied)
        beneath[file] = implied.union(direct[file])
    return direct
