"""What fails a build, and what makes a chapter run again."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from scratch import ROOT, code, fail, make_book, page, program, prose, succeed, write_chapter

BUILDERS = ["riddler", "jupyter-book"]


def ran(output):
    return set(re.findall(r"\d+/\d+ chapters/(\w+)", output))


def check(status):
    record = {"status": status, "label": "rare win", "simulated": True}
    data = {"text/plain": status, "application/vnd.riddler.check+json": record}
    return f"display({data}, raw=True)"


FAULTS = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "disagrees": ("import riddlerlib as rl\nrl.check(1, 2)", "AssertionError"),
    "warns": ("import warnings\nwarnings.warn('careful')", "careful"),
    "unsure": (check("inconclusive"), "inconclusive check (rare win)"),
    "undescribed": ("display({'image/svg+xml': '<svg/>'}, raw=True)", "no alt text"),
    "dies": ("import os\nos._exit(1)", "Kernel died"),
}


def test_each_fault_fails_both_builders_and_names_its_chapter(tmp_path):
    chapters = {name: [code(source)] for name, (source, _) in FAULTS.items()}
    book = make_book(tmp_path, sound=[code(check("inconclusive"), "inconclusive")], **chapters)
    first, second = (fail(builder, "build", book) for builder in BUILDERS)
    for output in first, second:
        reports = dict(re.findall(r"(?s)chapters/(\w+).ipynb: cell 2 (.*?)(?=\nchap|\Z)", output))
        assert reports.keys() == FAULTS.keys()
        for name, (_, cause) in FAULTS.items():
            assert cause in reports[name]
    assert ran(second) == FAULTS.keys()


def test_a_link_that_another_page_breaks_fails_every_build(tmp_path):
    book = make_book(tmp_path, one=[prose("[See](two.ipynb#proof)")], two=[prose("## Proof")])
    succeed("riddler", "build", book)
    write_chapter(book, "two", prose("## Argument"))
    for builder in ["jupyter-book", *BUILDERS]:
        output = fail(builder, "build", book)
        assert "one.ipynb" in output and "proof" in output


def test_only_what_is_outdated_runs_again(tmp_path):
    library = tmp_path / "library"
    shutil.copytree(ROOT / "riddlerlib", library / "riddlerlib")
    book = make_book(
        tmp_path / "book",
        one=[code("import mine\nprint('mine is', mine.VALUE)")],
        two=[code("print(open('table.csv').read())")],
    )
    (book / "chapters" / "mine.py").write_text("VALUE = 1")
    (book / "chapters" / "table.csv").write_text("old row")

    def build(builder="riddler"):
        return ran(succeed(builder, "build", book, env=os.environ | {"PYTHONPATH": str(library)}))

    assert build() == {"one", "two"}
    before = page(book, "one")
    assert build("jupyter-book") == set()
    assert page(book, "one") == before

    (book / "chapters" / "table.csv").write_text("new row")
    assert build() == {"two"}
    assert "new row" in page(book, "two")

    write_chapter(book, "two", code("print(6 * 707)"))
    assert build() == {"two"}
    assert "4242" in page(book, "two")

    (book / "chapters" / "mine.py").write_text("VALUE = 22")
    assert "one" in build()
    assert "mine is 22" in page(book, "one")

    with open(library / "riddlerlib" / "kernels" / "dice.py", "a") as source:
        source.write("# edited\n")
    assert build() == {"one", "two"}

    (library / "extra-2.0.dist-info").mkdir()
    (library / "extra-2.0.dist-info" / "METADATA").write_text("Name: extra\nVersion: 2.0\n")
    assert build() == {"one", "two"}


def test_chapters_run_side_by_side_in_this_python(tmp_path):
    def meet(mine, theirs):
        return code(
            f"import os, sys, time\nassert sys.prefix == {sys.prefix!r}\n"
            f"assert os.environ['RIDDLER_BUILD'] == '1'\nos.mkdir('{mine}')\n"
            f"while not os.path.exists('{theirs}'):\n    time.sleep(0.05)"
        )

    book = make_book(tmp_path / "book", one=[meet("a", "b")], two=[meet("b", "a")])
    other_kernel = tmp_path / "kernels" / "python3"
    other_kernel.mkdir(parents=True)
    (other_kernel / "kernel.json").write_text(json.dumps({"argv": ["some-other-python"]}))
    environment = os.environ | {"JUPYTER_PATH": str(tmp_path)}
    output = succeed("riddler", "build", book, "--jobs", 2, env=environment, timeout=300)
    assert output.splitlines()[-1] == f"Open {(book / '_build/html/index.html').as_uri()}"
    assert len(output.splitlines()) == 5


def test_a_notebook_as_an_editor_saved_it_builds_as_a_clean_one(tmp_path):
    cells = [prose("Café\n\n$$\nx^2\n$$"), code("x = 6\nprint(x * 707)")]
    book = make_book(tmp_path / "my début book", one=cells)
    succeed("riddler", "build", book)
    clean = page(book, "one")
    shutil.rmtree(book / "_build")

    cells[1].outputs = [nbformat.v4.new_output("stream", name="stderr", text="stale")]
    cells[1].execution_count = 7
    for cell in cells:
        cell.source = cell.source.replace("\n", "\r\n")
    path = write_chapter(book, "one", *cells, kernelspec={"name": "conda", "display_name": "C"})
    for file in path, book / "_toc.yml", book / "_config.yml":
        file.write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    saved = path.read_bytes()
    succeed("riddler", "build", book)
    assert page(book, "one") == clean
    assert path.read_bytes() == saved


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupted_build_leaves_no_kernel_and_the_next_is_right(tmp_path):
    wait = (
        "import os, time\nif not os.path.lexists('../pid'):\n"
        "    os.symlink(str(os.getpid()), '../pid')\n"
        "    time.sleep(500)\nprint(6 * 707)"
    )
    book = make_book(tmp_path, one=[code(wait)])
    saved = (book / "chapters" / "one.ipynb").read_bytes()
    with subprocess.Popen(
        [program("riddler"), "build", book],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        while not (book / "pid").is_symlink():
            assert build.poll() is None
            time.sleep(0.05)
        build.send_signal(signal.SIGINT)
        assert build.wait(timeout=120) != 0
    assert not psutil.pid_exists(int(os.readlink(book / "pid")))
    assert (book / "chapters" / "one.ipynb").read_bytes() == saved
    succeed("riddler", "build", book)
    assert "4242" in page(book, "one")


def test_a_page_that_the_contents_lists_must_exist(tmp_path):
    book = make_book(tmp_path, one=[], two=[])
    (book / "chapters" / "two.ipynb").unlink()
    assert "chapters/two" in fail("riddler", "build", book)
