"""The Python sessions and the commands of the manual print what it shows."""

import doctest
import re
import shlex
import subprocess

import pytest
from manual import BLOCKS, PAGES, ROOT, setting

# tests/python runs python.md.
PYTHON_PAGES = [
    page
    for page in PAGES.values()
    if page.path.name != "python.md" and any(block.language == "python" for block in page.blocks)
]

# The files that commands with a shown output read, besides those in examples/.
LEDGERS = {
    "may.csv": "entity,account,amount\nnorth,cash,5.00\nnorth,,1.00\nnorth,cash,2.50\n",
    "books.csv": "reference,amount\nA-16,3.00\nA-17,20.00\nA-18,5.00\n",
    "bank.csv": "reference,amount\nA-16,3.00\nA-17,20.01\n",
    "june.csv": (
        "date,account,amount\n2024-06-03,cash,-20.00\n2024-06-01,cash,5.50\n2024-06-02,bank,70\n"
    ),
    "may-totals.csv": "account,count,sum\ncash,1,100.00\n",
}


@pytest.mark.parametrize("page", PYTHON_PAGES, ids=str)
def test_python(page, monkeypatch):
    monkeypatch.syspath_prepend(setting("CROSSFOOT_MODULE"))
    runner, names = doctest.DocTestRunner(verbose=False), {}
    for block in page.blocks:
        if block.language != "python":
            continue
        session = doctest.DocTestParser().get_doctest(
            block.text, names, block.anchor, str(page.path), block.line - 1
        )
        assert session.examples, f"{block} has no >>>"
        assert runner.run(session, clear_globs=False).failed == 0
        names = session.globs


def commands():
    """Each `$ command` with the lines below it, and each that reads examples/ with no output."""
    program = r"(?:crossfoot|scripts/run)"
    for block in BLOCKS:
        for line, shown in re.findall(rf"(?m)^\$ {program} (.*)\n((?:(?!\$ ).*\n)*)", block.text):
            yield pytest.param(line, shown, id=str(block))
        for line in re.findall(rf"(?m)^{program} (.*examples/.*)", block.text):
            yield pytest.param(line, None, id=str(block))


@pytest.mark.parametrize(("line", "shown"), list(commands()))
def test_commands(line, shown, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, content in LEDGERS.items():
        (tmp_path / name).write_text(content)
    command = [setting("CROSSFOOT_BINARY"), *shlex.split(line, comments=True)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    if shown is None:
        assert done.returncode == 0, done.stderr
    else:
        assert (done.stdout or done.stderr).rstrip() == shown.rstrip()
