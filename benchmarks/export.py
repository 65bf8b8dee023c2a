"""Time to export the static book: `python -m benchmarks.export`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from xclass.formatting import format_table


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "xclass", "export", "--out", directory], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        sizes = [path.stat().st_size / 1e6 for path in Path(directory).iterdir()]
    row = [round(seconds, 1), len(sizes), round(sum(sizes), 1), round(max(sizes), 1)]
    print(format_table(["Seconds", "Files", "Size (MB)", "Largest file (MB)"], [row]))


if __name__ == "__main__":
    main()
