"""Running notebooks side by side, each in a fresh kernel of this same Python."""

import os
import re
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import import_module
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from riddlerlib.book.audit import faults
from riddlerlib.book.contents import Chapter

_ENVIRONMENT = {"RIDDLER_BUILD": "1", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
# Kernels that start together can race for a TCP port, so use socket files where there are any.
_TRANSPORT = {"transport": "ipc"} if os.name == "posix" else {"transport_encryption": "auto"}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


class Run:
    """One execution of a chapter, which fills in the outputs of its notebook."""

    def __init__(self, chapter: Chapter, timeout: int) -> None:
        self.chapter = chapter
        self.faults: list[str] = []
        self.seconds = 0.0
        self._cell = 0
        self._stopped = threading.Event()
        # With no folders to search, the only kernel is the running interpreter's own.
        specs = KernelSpecManager(kernel_dirs=[])
        self._kernel = AsyncKernelManager(kernel_spec_manager=specs, **_TRANSPORT)
        self._client = NotebookClient(
            chapter.notebook,
            km=self._kernel,
            timeout=timeout,
            record_timing=False,
            coalesce_streams=True,
            shutdown_kernel="immediate",
            on_cell_start=self._before_cell,
        )

    def execute(self) -> "Run":
        """Run every cell, and note what went wrong in `faults`."""
        start = time.perf_counter()
        try:
            with TemporaryDirectory() as private:
                self._kernel.connection_file = os.path.join(private, "k.json")
                if self._kernel.transport == "ipc":
                    self._kernel.ip = os.path.join(private, "k")
                self._client.execute(
                    cwd=self.chapter.path.parent, env=os.environ | _ENVIRONMENT, cleanup_kc=True
                )
            self.faults = faults(self.chapter.notebook)
        except (CellExecutionError, TimeoutError, RuntimeError) as error:
            self.faults = [f"cell {self._cell} failed. {_COLOUR_CODE.sub('', str(error))}"]
        self.seconds = time.perf_counter() - start
        return self

    def stop(self) -> None:
        """End the run from another thread. Kernels do not see the terminal's Ctrl-C."""
        self._stopped.set()
        if process := getattr(self._kernel.provisioner, "process", None):
            process.kill()

    def _before_cell(self, cell: object, cell_index: int) -> None:
        if self._stopped.is_set():
            raise RuntimeError("The build was interrupted.")
        self._cell = cell_index + 1


def run_all(chapters: Sequence[Chapter], jobs: int, timeout: int) -> Generator[Run, None, None]:
    """Run `jobs` chapters at a time, or one to a core if `jobs` is 0. Yield each as it ends."""
    if chapters:
        # On a new machine the first import builds a font cache and says so on stderr.
        import_module("matplotlib.font_manager")
    runs = [Run(chapter, timeout) for chapter in chapters]
    pool = ThreadPoolExecutor(jobs or os.cpu_count())
    try:
        for future in as_completed([pool.submit(run.execute) for run in runs]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for run in runs:
            run.stop()
        pool.shutdown()
