import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

NOT_TOPICS = ("__main__", "fit_in_peer")
directory = Path(__file__).parent
topics = sys.argv[1:] or [
    module.name for module in pkgutil.iter_modules([str(directory)]) if module.name not in NOT_TOPICS
]
for topic in topics:
    print(f"\n## {topic}\n", flush=True)
    # A process and a progress store for each, so that none warms or fills another's.
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "XCLASS_HOME": home, "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"], cwd=directory.parent, env=environment, check=True)
