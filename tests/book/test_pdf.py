"""`riddler pdf`, on a small book."""

import os
import re

from pypdf import PdfReader
from scratch import code, fail, make_book, prose, succeed

from riddlerlib.book.scaffold import new_chapter


def test_the_book_has_true_contents_page_numbers_and_nothing_hidden(has_chromium, tmp_path):
    long_line = "x = '" + "wide " * 60 + "END_OF_LINE'"
    cells = [prose("A paragraph.\n\n" * 80), code(long_line), prose("[Two](two.ipynb)")]
    book = make_book(tmp_path / "a book", one=cells, two=[prose("Unfolded", "solution")])
    new_chapter(book, "Dice")
    succeed("riddler", "pdf", book)

    pdf = PdfReader(book / "_build" / "pdf" / "book.pdf")
    _, contents, *sheets = (sheet.extract_text() for sheet in pdf.pages)
    for title in "About one", "About two", "Dice":
        number = int(re.search(rf"{title}\s*(\d+)", contents)[1])
        assert sheets[number - 1].startswith(title)
    for number, sheet in enumerate(sheets, 1):
        assert sheet.endswith(str(number))
    for words in "END_OF_LINE", "Unfolded", "When is the higher die":
        assert words in "".join(sheets)
    links = [link.get_object() for sheet in pdf.pages for link in sheet.annotations or []]
    assert links and all("/Dest" in link and "/A" not in link for link in links)

    [handout] = PdfReader(book / "_build" / "pdf" / "handouts" / "dice.pdf").pages
    assert "Exercise 1" in handout.extract_text() and "161" not in handout.extract_text()


def test_without_chromium_it_says_what_to_install(tmp_path):
    book = make_book(tmp_path, one=[])
    output = fail("riddler", "pdf", book, env=os.environ | {"RIDDLER_CHROMIUM": "no-browser"})
    assert "apt install chromium" in output and "Traceback" not in output
