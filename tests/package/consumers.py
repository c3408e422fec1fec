"""Builds and runs the project in consumer/, with the tools that ctest names in the environment."""

import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
CONSUMER = Path(__file__).resolve().with_name("consumer")
BUILD = Path(os.environ["CROSSFOOT_BUILD"])
CMAKE = os.environ["CMAKE"]
NVCC = os.environ["CUDACXX"]
CORES = len(os.sched_getaffinity(0))
REQUIRE_GPU = os.environ.get("CROSSFOOT_REQUIRE_GPU") == "1"

TOTALS = "89999999999999995.11 1"

needs_nvcc = pytest.mark.skipif(not NVCC and not REQUIRE_GPU, reason="this build has no CUDA")


def attempt(*command, **options):
    """Runs a command, with its errors in `stdout` too."""
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def run(*command, **options):
    """Returns the output of a command that must succeed."""
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def snapshot(folder):
    """The working tree, with its uncommitted changes, as a commit in a repository of its own."""
    repository = folder / "crossfoot.git"
    run("git", "init", "--bare", repository)
    (folder / ".gitignore").write_text("*\n")
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    git = "git", *author, f"--git-dir={repository}", f"--work-tree={CHECKOUT}"
    run(*git, "add", "--all")
    run(*git, "commit", "--allow-empty", "--no-gpg-sign", "--message=Snapshot")
    return {"URL": repository.as_uri(), "TAG": run(*git, "rev-parse", "HEAD").strip()}


def configuring(folder, source=CONSUMER, **settings):
    """The command that configures a project."""
    flags = (f"-D{name}={value}" for name, value in settings.items())
    return CMAKE, "-S", source, "-B", folder, "-G", "Ninja", *flags


def build(folder, **settings):
    run(*configuring(folder, **settings))
    run(CMAKE, "--build", folder, "--parallel", str(CORES))
    return folder


def check_plain(folder):
    on_cpu, on_gpu = run(folder / "plain").splitlines()
    assert on_cpu == TOTALS
    assert on_gpu == TOTALS or (on_gpu == "no GPU" and not REQUIRE_GPU)


def check_kernel(folder):
    output = run(folder / "kernel" / "kernel").strip()
    if output == "no GPU" and not REQUIRE_GPU:
        pytest.skip("the kernel was compiled and linked, but there is no GPU to run it")
    assert output == "5005.00 5005.00 1000"
