"""Stands in for uv. It logs each call, and acts on the FAKE_UV_* environment variables."""

import json
import os
import sys
import sysconfig
import time
from pathlib import Path

if __name__ == "__main__":
    with open(os.environ["FAKE_UV_LOG"], "a", encoding="utf-8") as log:
        print(json.dumps({"arguments": sys.argv[1:], "links": os.environ.get("UV_FIND_LINKS")}), file=log)
    print("Downloading numpy (16.0MiB)", file=sys.stderr, flush=True)
    while os.path.exists(os.environ.get("FAKE_UV_BLOCKING_FILE", "")):
        time.sleep(0.05)
    if message := os.environ.get("FAKE_UV_ERROR"):
        sys.exit(message)
    if "--editable" in sys.argv:
        Path(sysconfig.get_path("purelib"), "project.pth").write_text(os.getcwd(), encoding="utf-8")
