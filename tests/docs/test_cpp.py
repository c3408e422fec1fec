"""The C++ and CUDA of the manual compiles, and its programs print what their comments say.

A block with a `main` stands alone. Any other is written to PAGE/ANCHOR.inc, or ANCHOR.2.inc for the
second under a heading, and a file in context/ includes it after declaring the names that it uses.
"""

import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from manual import BLOCKS, ROOT, setting

CONTEXTS = sorted(Path(__file__).with_name("context").iterdir())
CODE = [block for block in BLOCKS if block.language in ("cpp", "cuda")]
PROGRAMS = [block for block in CODE if "int main(" in block.text]
NEEDS = {"mpi.cpp": "CROSSFOOT_MPI_INCLUDE", "nccl.cu": "CROSSFOOT_NCCL_INCLUDE"}


def name_fragments():
    seen = Counter()
    for block in CODE:
        if block not in PROGRAMS:
            name = f"{block.page.stem}/{block.anchor}"
            seen[name] += 1
            yield f"{name}.inc" if seen[name] == 1 else f"{name}.{seen[name]}.inc", block


FRAGMENTS = dict(name_fragments())


def included_by(context):
    return re.findall(r'^#include "(.*\.inc)"', context.read_text(), re.MULTILINE)


def write(block, path):
    """The compiler's messages then name the page and its line."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#line {block.line} "{block.page}"\n{block.text}', encoding="utf-8")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(compiler, *arguments):
    run(*shlex.split(setting(compiler)), "-std=c++20", f"-I{ROOT / 'include'}", *arguments)


def check_output(source, blocks, folder):
    """A comment that begins with a number is a line of output."""
    libraries = shlex.split(setting("CROSSFOOT_LIBRARIES"))
    build("CROSSFOOT_CXX", f"-I{folder}", source, *libraries, "-o", folder / "program")
    shown = [line for block in blocks for line in re.findall(r"// (-?\d.*)", block.text)]
    assert shown
    assert run(folder / "program").splitlines() == shown


def test_no_block_hides_under_another_language():
    known = {"", "cmake", "console", "cpp", "cuda", "json", "python", "sh", "text"}
    assert [str(block) for block in BLOCKS if block.language not in known] == []
    plain = [block for block in BLOCKS if not block.language]
    assert [str(block) for block in plain if re.search(r"cf::|#include", block.text)] == []


def test_every_fragment_has_a_context():
    included = {name for context in CONTEXTS for name in included_by(context)}
    assert included == set(FRAGMENTS), "tests/docs/context must include each block, and no other"


@pytest.mark.parametrize("context", CONTEXTS, ids=lambda path: path.name)
def test_fragments(context, tmp_path):
    names = included_by(context)
    for name in names:
        write(FRAGMENTS[name], tmp_path / name)
    flags = [f"-I{tmp_path}"]
    if context.name in NEEDS:
        flags.append(f"-I{setting(NEEDS[context.name])}")
    if context.suffix == ".cu":
        # The device pass parses host code too, and is the earliest at which nvcc can stop.
        flags += ["--extended-lambda", "-arch=sm_75", "-ptx", "-o", tmp_path / "out.ptx"]
        build("CROSSFOOT_NVCC", *flags, context)
    elif "int main(" in context.read_text():
        check_output(context, [FRAGMENTS[name] for name in names], tmp_path)
    else:
        build("CROSSFOOT_CXX", *flags, "-fsyntax-only", context)


def test_the_readme_has_a_program():
    assert ROOT / "README.md" in [block.page for block in PROGRAMS]


@pytest.mark.parametrize("block", PROGRAMS, ids=str)
def test_programs(block, tmp_path):
    write(block, tmp_path / "program.cpp")
    check_output(tmp_path / "program.cpp", [block], tmp_path)
