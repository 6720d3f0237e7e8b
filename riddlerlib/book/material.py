"""The files that lie beside a chapter's page: notebooks, slides, handout and gallery picture."""

import json
from base64 import b64decode
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from urllib.parse import urljoin

import nbformat
from nbformat import NotebookNode
from PIL import Image

from riddlerlib.book.cells import as_read, displays, shown, tags
from riddlerlib.book.contents import Chapter
from riddlerlib.book.files import write_atomically
from riddlerlib.book.markup import relink, render
from riddlerlib.book.slides import slides
from riddlerlib.book.student import student_notebook


def write_material(chapter: Chapter, site: Path, book_title: str, site_url: str) -> None:
    """Write a chapter's files into `site`. `site_url` is where the book is published, or ""."""
    stem = site / chapter.docname
    folder_url = urljoin(f"{site_url.rstrip('/')}/{chapter.docname}", ".") if site_url else None
    files = {".ipynb": _download(chapter.notebook, folder_url)}
    if chapter.puzzle:
        static = "../" * chapter.docname.count("/") + "_static"
        context = {"chapter": chapter, "book_title": book_title, "static": static}
        files["-student.ipynb"] = _download(student_notebook(chapter), folder_url)
        files["-slides.html"] = render("slides.html", slides=slides(chapter), **context)
        files["-handout.html"] = render(
            "handout.html",
            puzzle=_tagged(chapter, "puzzle"),
            guess=_tagged(chapter, "guess"),
            exercises=_tagged(chapter, "exercise"),
            **context,
        )
    for suffix, text in files.items():
        path = Path(f"{stem}{suffix}")
        write_atomically(path, text)
        if path.suffix == ".ipynb":  # static/site.js says why a notebook needs a twin
            twin = f"saveNotebook(...{json.dumps([path.name, text])});"
            write_atomically(path.with_suffix(".ipynb.js"), twin)
    if cell := gallery_cell(chapter):
        picture = Image.open(BytesIO(b64decode(shown(cell, "image/png")[0])))
        picture.thumbnail((640, 480))
        picture.save(f"{stem}-gallery.webp", quality=85, method=2)


def gallery_cell(chapter: Chapter) -> NotebookNode | None:
    """Return the cell whose figure stands for the chapter on the front page."""
    return next(iter(_tagged(chapter, "gallery")), None)


def _tagged(chapter: Chapter, tag: str) -> list[NotebookNode]:
    return [as_read(cell) for cell in chapter.notebook.cells if tag in tags(cell)]


def _download(notebook: NotebookNode, folder_url: str | None) -> str:
    """A downloaded notebook has no other chapters beside it, so its links must not expect any."""
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" or shown(cell, "text/markdown"):
            cell.source = relink(cell.source, folder_url)
        for data in displays(cell):
            if "text/markdown" in data:
                data["text/markdown"] = relink(data["text/markdown"], folder_url)
    return nbformat.writes(notebook)
