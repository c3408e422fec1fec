"""Runs any subcommand, for the tests that use several files."""

import csv
import io

from support import run


def succeeds(*arguments, status=0, **options):
    """Standard output, of a run without notes."""
    done = run(*arguments, **options)
    assert (done.returncode, done.stderr) == (status, b"")
    return done.stdout.decode()


def csv_rows(*arguments, status=0):
    """With the header."""
    text = succeeds(*arguments, "--format", "csv", status=status)
    return list(csv.reader(io.StringIO(text, newline="")))


def fails(*arguments, **options):
    done = run(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, b"")
    return done.stderr.decode()


def save(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name
