"""Tiny books, and the commands that a reader would run on them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]


def prose(source, *tags):
    return nbformat.v4.new_markdown_cell(source, metadata={"tags": list(tags)})


def code(source, *tags, **fields):
    return nbformat.v4.new_code_cell(source, metadata={"tags": list(tags)}, **fields)


def write_chapter(book, name, *cells, **metadata):
    notebook = nbformat.v4.new_notebook(
        cells=[prose(f"# About {name}"), *cells], metadata=nbformat.from_dict(metadata)
    )
    path = book / "chapters" / f"{name}.ipynb"
    nbformat.write(notebook, path)
    return path


def make_book(folder, **chapters):
    """Write a book with the real settings. Each keyword gives one chapter's cells."""
    (folder / "chapters").mkdir(parents=True)
    shutil.copy(ROOT / "_config.yml", folder)
    (folder / "chapters" / "index.md").write_text(
        "# Front\n\n## Puzzles\n\n```{puzzle-gallery}\n```\n\n```{puzzle-table}\n```\n"
    )
    listing = "".join(f"      - file: chapters/{name}\n" for name in chapters)
    (folder / "_toc.yml").write_text(
        "format: jb-book\nroot: chapters/index\nparts:\n  - caption: Part one\n    chapters:\n"
        + listing
    )
    for name, cells in chapters.items():
        write_chapter(folder, name, *cells)
    return folder


def program(name):
    return shutil.which(name, path=Path(sys.executable).parent) or name


def run(name, *arguments, **options):
    """Run a command. Its `stdout` holds all that it said."""
    return subprocess.run(
        [program(name), *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        **options,
    )


def succeed(name, *arguments, **options):
    result = run(name, *arguments, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def fail(name, *arguments, **options):
    result = run(name, *arguments, **options)
    assert result.returncode != 0, result.stdout
    return result.stdout


def page(book, name):
    """A built page, less the checksums that Sphinx adds to its assets from the second build on."""
    html = (book / "_build" / "html" / "chapters" / f"{name}.html").read_text(encoding="utf-8")
    return re.sub(r"\?v=\w+", "", html)
