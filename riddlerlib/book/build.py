"""Building the site as `jupyter-book build` does, with less said."""

from pathlib import Path

from jupyter_book.sphinx import build_sphinx
from sphinx.util.console import nocolor

from riddlerlib.book.contents import pages, table_of_contents
from riddlerlib.book.errors import BookError


def build_site(book: Path, jobs: int | None = None) -> Path:
    """Build the book in the folder `book`, and return the folder that holds the site."""
    toc = table_of_contents(book)
    pages(toc)  # to report a malformed table of contents plainly
    site = book / "_build" / "html"
    nocolor()
    failure = build_sphinx(
        book,
        site,
        noconfig=True,
        path_config=book / "_config.yml",
        confoverrides={
            "external_toc_path": toc.as_posix(),
            "latex_individualpages": False,
            "riddler_jobs": jobs or 0,
        },
        quiet=True,
    )
    if isinstance(failure, KeyboardInterrupt):
        raise failure
    if failure:
        raise BookError("The build failed. The cause is above.")
    return site
