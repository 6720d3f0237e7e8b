"""The error for anything that the book's writer can mend."""

from sphinx.errors import SphinxError


class BookError(SphinxError):
    """Shown as its message alone, with no traceback, by Sphinx and by `riddler`."""

    category = "The book was not built"
