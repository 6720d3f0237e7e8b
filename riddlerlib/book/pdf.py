"""Printing the built site: one PDF of the whole book, and a handout for each puzzle."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urldefrag

from pypdf import PdfReader, PdfWriter
from pypdf.constants import PageLabelStyle
from pypdf.generic import ArrayObject, NameObject

from riddlerlib.book.browser import chromium, visit
from riddlerlib.book.build import build_site
from riddlerlib.book.contents import pages, read_chapters, table_of_contents
from riddlerlib.book.errors import BookError
from riddlerlib.book.markup import render

if TYPE_CHECKING:
    from playwright.sync_api import Page


class Entry(NamedTuple):
    """A line of the contents."""

    part: str
    title: str
    url: str
    page: int


def print_book(book: Path, paper: str, jobs: int | None = None) -> Path:
    """Build the book and print it. Return the folder that holds `book.pdf` and `handouts`."""
    toc = table_of_contents(book)
    folder = book / "_build" / "pdf"
    with chromium() as browser:
        site = build_site(book, jobs)
        (folder / "handouts").mkdir(parents=True, exist_ok=True)
        tab = browser.new_page(color_scheme="light")
        print("Printing the book", flush=True)
        _bind(tab, site, pages(toc), paper).write(folder / "book.pdf")
        print("Printing the handouts", flush=True)
        too_long = []
        for chapter in read_chapters(toc):
            if chapter.puzzle:
                visit(tab, (site / f"{chapter.docname}-handout.html").as_uri())
                handout = PdfWriter(clone_from=_print(tab, paper))
                handout.remove_links()
                handout.write(folder / "handouts" / f"{chapter.name}.pdf")
                if len(handout.pages) > 1:
                    too_long.append(chapter.docname)
    if too_long:
        raise BookError(f"Shorten the puzzle or exercises to one page in: {', '.join(too_long)}")
    return folder


def _print(tab: "Page", paper: str) -> PdfReader:
    return PdfReader(BytesIO(tab.pdf(format=paper, print_background=True)))


def _bind(tab: "Page", site: Path, contents: list[tuple[str, str]], paper: str) -> PdfWriter:
    """Print each page of the site, number the sheets, and put the contents in front."""
    writer = PdfWriter()
    entries = []
    for docname, part in contents:
        url = (site / f"{docname}.html").as_uri()
        visit(tab, url)
        title = tab.locator("article h1").first.inner_text().removesuffix("#").strip()
        entries.append(Entry(part, title, url, len(writer.pages) + 1))
        writer.append(_print(tab, paper))

    tab.goto("about:blank")
    tab.set_content(render("page-numbers.html", count=len(writer.pages)))
    for sheet, number in zip(writer.pages, _print(tab, paper).pages, strict=True):
        sheet.merge_page(number)
        sheet.compress_content_streams()

    tab.set_content(render("contents.html", entries=entries))
    front = _print(tab, paper)
    writer.merge(0, front)
    offset = len(front.pages)
    writer.set_page_label(0, offset - 1, style=PageLabelStyle.LOWERCASE_ROMAN)
    writer.set_page_label(offset, len(writer.pages) - 1, style=PageLabelStyle.DECIMAL)
    writer.add_metadata({"/Title": entries[0].title})
    for entry in entries:
        writer.add_outline_item(title=entry.title, page_number=offset + entry.page - 1)
    _link_within(writer, {unquote(entry.url): offset + entry.page - 1 for entry in entries})
    return writer


def _link_within(writer: PdfWriter, first_sheets: dict[str, int]) -> None:
    """Chromium links to files on this computer. Link to the same chapters in the PDF instead."""
    for sheet in writer.pages:
        for reference in sheet.annotations or []:
            link = reference.get_object()
            url = unquote(urldefrag(link.get("/A", {}).get("/URI", "")).url)
            if url.startswith("file:"):
                del link["/A"]
            if url in first_sheets:
                target = writer.pages[first_sheets[url]].indirect_reference
                link[NameObject("/Dest")] = ArrayObject([target, NameObject("/Fit")])
