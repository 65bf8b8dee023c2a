"""Reading a file and diagnosing its design, each in a new process."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from xclass.formatting import format_table

_PROGRAM = """
import sys, time
start = time.perf_counter()
import xclass as xc
xc.Design.from_frame(xc.read_table(sys.argv[1]), ("policy", "agent")).diagnose()
print(time.perf_counter() - start, flush=True)
input()
"""


def _measure_process(path: Path) -> list[float]:
    with subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, str(path)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        seconds = float(process.stdout.readline())
        status = Path(f"/proc/{process.pid}/status")  # only Linux keeps the peak there
        peak = (
            int(status.read_text(encoding="ascii").split("VmHWM:")[1].split()[0]) / 1000 if status.exists() else np.nan
        )
        process.communicate(b"\n")
    return [round(seconds, 1), np.round(peak)]


def main() -> None:
    rng, rows = np.random.default_rng(), []
    for n, name in ((10**4, "a.csv"), (10**5, "a.xlsx"), (10**6, "a.csv"), (10**6, "European.csv")):
        frame = pd.DataFrame({"policy": rng.integers(n // 10, size=n), "agent": rng.integers(n // 100, size=n)})
        frame = frame.assign(policy=frame["policy"].map("{:07}".format), paid=rng.lognormal(8, 1, n).round(2))
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / name
            if name == "European.csv":
                frame["paid"] = frame["paid"].map(lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")))
                frame.to_csv(path, sep=";", encoding="cp1252", index=False)
            else:
                (frame.to_excel if path.suffix == ".xlsx" else frame.to_csv)(path, index=False)
            rows.append([name.removeprefix("a."), f"{n:,}", *_measure_process(path)])
    print(format_table(["File", "Rows", "Seconds, with imports", "Peak memory (MB)"], rows))


if __name__ == "__main__":
    main()
