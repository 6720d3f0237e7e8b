"""Executed notebooks, kept until anything that could change their outputs changes."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib.metadata import distributions
from pathlib import Path

import nbformat

from riddlerlib.book.contents import Chapter
from riddlerlib.book.errors import BookError
from riddlerlib.book.files import write_atomically
from riddlerlib.book.runner import run_all

_BOOK_TOOLS = Path(__file__).parent


def bring_up_to_date(chapters: list[Chapter], folder: Path, jobs: int, timeout: int) -> None:
    """Give every chapter its outputs, from `folder` or by running it. Only passes are kept."""
    shared = _installation()
    keys = {chapter.docname: _key(chapter, shared) for chapter in chapters}
    outdated = [c for c in chapters if not _restore(c, folder, keys[c.docname])]
    print(f"Running {len(outdated)} of {len(chapters)} notebooks", flush=True)
    failures = []
    with closing(run_all(outdated, jobs, timeout)) as runs:
        for count, run in enumerate(runs, 1):
            docname, notebook = run.chapter.docname, run.chapter.notebook
            outcome = "FAILED" if run.faults else f"{run.seconds:.0f} s"
            print(f"  {count:2}/{len(outdated)} {docname} ({outcome})", flush=True)
            failures += [f"{docname}.ipynb: {fault}" for fault in run.faults]
            if not run.faults:
                entry = {"key": keys[docname], "notebook": notebook}
                write_atomically(folder / f"{docname}.json", json.dumps(entry))
    if failures:
        raise BookError("\n\n".join(failures))


def _restore(chapter: Chapter, folder: Path, key: str) -> bool:
    path = folder / f"{chapter.docname}.json"
    if not path.exists() or (entry := json.loads(path.read_bytes()))["key"] != key:
        return False
    chapter.notebook = nbformat.from_dict(entry["notebook"])
    return True


def _installation() -> str:
    """Fingerprint Python, every installed package, and the library's own source."""
    versions = {(package.name, package.version) for package in distributions()}
    library = [path for path in _files(_BOOK_TOOLS.parent) if _BOOK_TOOLS not in path.parents]
    library += [_BOOK_TOOLS / "runner.py", _BOOK_TOOLS / "audit.py"]
    return _digest([sys.version, sorted(versions, key=str)], library)


def _key(chapter: Chapter, installation: str) -> str:
    """Fingerprint a notebook, the modules beside it, and any data file that its code names."""
    code = "\n".join(cell.source for cell in chapter.notebook.cells if cell.cell_type == "code")
    beside = [
        path
        for path in _files(chapter.path.parent)
        if path.suffix == ".py" or (path.name in code and path.suffix not in (".ipynb", ".md"))
    ]
    return _digest([installation, chapter.notebook], beside)


def _digest(facts: list, files: Iterable[Path]) -> str:
    contents = [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in files]
    return hashlib.sha256(json.dumps([facts, contents], sort_keys=True).encode()).hexdigest()


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith((".", "_build", "__pycache__")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
