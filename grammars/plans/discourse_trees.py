"""The RST tree over each document's units: from the user's own files where there are some, else from the parser."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from c2t.errors import C2TError
from c2t.progress import log
from grammars.discourse.parser import packaged
from grammars.discourse.reading import read_tree
from grammars.discourse.trees import Edu, Tree, project
from grammars.plans.documents import Document


def discourse_trees(documents: Sequence[Document], folder: str | None) -> list[Tree]:
    """A file of the folder belongs to the example whose id is its name without the suffix."""
    files = {path.stem: path for path in sorted(Path(folder).iterdir()) if path.is_file()} if folder else {}
    lacking = [document for document in documents if document.id not in files]
    if folder and len(lacking) == len(documents):
        raise C2TError(f"{folder}: no file is named after an example, as {documents[0].id}.dis would be")
    if folder and lacking:
        log.warning(
            "%s has no tree for %d examples, which are parsed; the first is %s", folder, len(lacking), lacking[0].id
        )
    parsed = iter(packaged().parse([_edus(document) for document in lacking]) if lacking else [])
    return [_supplied(document, files[document.id]) if document.id in files else next(parsed) for document in documents]


def _edus(document: Document) -> list[Edu]:
    return [
        Edu(document.tokens[unit.start : unit.end], unit is sentence[-1])
        for sentence in document.units
        for unit in sentence
    ]


def _supplied(document: Document, path: Path) -> Tree:
    """The file's units need not be the records' spans: each span lies in the unit that holds its middle letter."""
    units, tree = read_tree(path)
    theirs, ours = [_letters(unit) for unit in units], [_letters(token) for token in document.tokens]
    if "".join(theirs) != "".join(ours):
        raise C2TError(f"{path}: the tree's words are not the text of example {document.id}")
    unit_ends, token_starts = list(accumulate(map(len, theirs))), [0, *accumulate(map(len, ours))]
    middles = [(token_starts[u.start] + token_starts[u.end]) // 2 for sentence in document.units for u in sentence]
    anchors = [min(bisect_right(unit_ends, middle), len(units) - 1) for middle in middles]
    return project(tree, anchors, [edu.ends_sentence for edu in _edus(document)])


def _letters(text: str) -> str:
    for bracket in ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"):  # as treebanks write ( ) [ ] { }
        text = text.replace(bracket, "")
    return "".join(filter(str.isalnum, text.casefold()))
