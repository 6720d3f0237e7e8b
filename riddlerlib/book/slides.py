"""The slides of a chapter: one for each cell marked for them, under the nearest heading."""

import re
from typing import NamedTuple

from markupsafe import Markup

from riddlerlib.book.cells import as_read, tags
from riddlerlib.book.contents import Chapter
from riddlerlib.book.markup import cell_html, code_html, headings, prose_html, split_heading

_BOLD_OPENING = re.compile(r"\A\*\*([^*\n]{1,40})\*\*(?=\n\n)")  # serves as a heading
_KINDS = ("discussion", "guess", "answer", "rules", "puzzle", "slide")
_HEADINGS = {"puzzle": "The puzzle", "guess": "What is your guess?", "discussion": "To discuss"}


class Slide(NamedTuple):
    kind: str
    heading: str
    body: Markup


def slides(chapter: Chapter) -> list[Slide]:
    """Return the slides in notebook order, with the discussion last."""
    deck = []
    nearest = ""
    for cell in map(as_read, chapter.notebook.cells[1:]):
        is_prose = cell.cell_type == "markdown"
        if kind := next((kind for kind in _KINDS if kind in tags(cell)), None):
            own, rest = (
                split_heading(_BOLD_OPENING.sub(r"## \1", cell.source)) if is_prose else ("", "")
            )
            if is_prose:
                body = prose_html(rest)
            else:
                body = code_html(cell.source) if kind == "rules" else cell_html(cell)
            if body.strip():
                heading = own or _HEADINGS.get(kind) or nearest or chapter.title
                deck.append(Slide(kind, heading, body))
        if is_prose and (found := headings(cell.source)):
            nearest = found[-1]
    return sorted(deck, key=lambda slide: slide.kind == "discussion")
