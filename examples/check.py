"""Runs an example and checks what it prints. With CROSSFOOT_REQUIRE_GPU=1 it must use a GPU.

usage: check.py EXPECTED_FILE COMMAND...
"""

import os
import subprocess
import sys
from pathlib import Path


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    sys.stderr.write(done.stderr)
    if done.returncode != 0:
        sys.exit(f"{command[0]} exited with status {done.returncode}")
    on_gpu = "Running on the GPU" in done.stderr and "Running on the CPU" not in done.stderr
    if os.environ.get("CROSSFOOT_REQUIRE_GPU") == "1" and not on_gpu:
        sys.exit("CROSSFOOT_REQUIRE_GPU is set, but the example used no GPU")
    return done.stdout


if __name__ == "__main__":
    expected = Path(sys.argv[1]).read_text()
    printed = output_of(sys.argv[2:])
    if printed != expected:
        sys.exit(f"expected:\n{expected}\nprinted:\n{printed}")
    print(f"matches {sys.argv[1]}")
