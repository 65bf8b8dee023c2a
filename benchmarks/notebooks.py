"""Wall time of each notebook in a new kernel."""

import time
from typing import Any

import nbformat
from nbclient import NotebookClient

from xclass.book import NOTEBOOK_DIRECTORIES, get_source_directory
from xclass.formatting import format_table


def main() -> None:
    rows: list[list[Any]] = []
    for directory in NOTEBOOK_DIRECTORIES:
        first_cell_times, total_times = {}, {}
        for path in sorted((get_source_directory() / directory).glob("*.ipynb")):
            notebook, times = nbformat.read(path, as_version=4), []
            client = NotebookClient(notebook, kernel_name="python3", store_widget_state=False)
            with client.setup_kernel(cwd=path.parent):
                for number, cell in enumerate(notebook.cells):
                    if cell.cell_type == "code":
                        start = time.perf_counter()
                        client.execute_cell(cell, number)
                        times.append(time.perf_counter() - start)
            first_cell_times[path.stem], total_times[path.stem] = times[0], sum(times)
        slowest = max(total_times, key=total_times.__getitem__)
        median = sorted(total_times.values())[len(total_times) // 2]
        rows.append(
            [
                directory,
                len(total_times),
                *(round(t, 2) for t in (max(first_cell_times.values()), median, total_times[slowest])),
                slowest,
            ]
        )
    print(
        format_table(
            ["Folder", "Notebooks", "Slowest first cell (s)", "Median run (s)", "Slowest run (s)", "Which"], rows
        )
    )


if __name__ == "__main__":
    main()
