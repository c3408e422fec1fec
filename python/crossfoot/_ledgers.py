"""Ledger files, read by the command, so that the extension module needs no Arrow library."""

import logging
import os
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from _crossfoot_command import program

from ._options import rounding_mode

Path: TypeAlias = str | os.PathLike[str]
Texts: TypeAlias = str | Sequence[str] | None

_BAD_INPUT = 2
# Python's usual names that iconv lacks. The command skips a byte order mark by itself.
_ENCODINGS = {"latin-1": "latin1", "utf-8-sig": "utf-8"}


def _flags(name: str, value: Any) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool):
        yield from [flag] * value
    elif isinstance(value, str | int):
        yield from (flag, str(value))
    elif isinstance(value, list | tuple) and all(isinstance(one, str | int) for one in value):
        for one in map(str, value):
            # Each item is one value, even with a comma in it.
            yield from (
                flag,
                '"' + one.replace('"', '""') + '"' if name in ("minus", "plus") else one,
            )
    elif value is not None:
        raise TypeError(f"{name} is text, a number or a list of them, not {value!r}")


def read_ledger(
    path: Path | Sequence[Path],
    amount: str | None = None,
    *,
    debit: str | None = None,
    credit: str | None = None,
    by: Texts = None,
    where: Texts = None,
    lookup: Texts = None,
    sign: str | None = None,
    minus: Texts = None,
    plus: Texts = None,
    signed: bool = False,
    currency: str | None = None,
    fill_down: Texts = None,
    newest_first: bool = False,
    total_rows: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal_mark: str | None = None,
    encoding: str | None = None,
    header_line: int | None = None,
    date_order: str | None = None,
    input_scale: int | None = None,
    rounding: str | None = None,
    threads: int | None = None,
    strict: bool = False,
) -> Any:
    """The postings of one or more CSV, workbook, Parquet or Arrow files, as a `pyarrow.Table`.

    It is what `crossfoot read` writes: the file's columns, with exact and signed amounts, and no
    titles, totals or balance rows. Each keyword is the command's flag of that name, and a list
    repeats the flag. A file that is refused raises ValueError. The command's warnings are
    UserWarnings, and its notes go to the logger "crossfoot" at the level INFO.
    """
    options = {name: value for name, value in locals().items() if name != "path"}
    import pyarrow as pa

    for name in ("amount", "debit", "credit", "sign", "currency"):
        if not isinstance(options[name], str | None):
            raise TypeError(f"{name} is the name of one column, such as 'net' or '#3'")
    if encoding is not None:
        options["encoding"] = _ENCODINGS.get(encoding.lower(), encoding)
    if rounding is not None:
        options["rounding"] = rounding_mode(rounding).name
    if hasattr(path, "read"):
        raise TypeError("read_ledger takes the path of a file, not an open file")
    paths = [path] if isinstance(path, str | os.PathLike) else path
    files = [os.path.expanduser(one) for one in paths]
    for file in files:
        os.stat(file)  # Raises the error that Python has for a missing file.
    flags = [word for name, value in options.items() for word in _flags(name, value)]
    command = [program(), "read", "--format", "arrow", *flags, "--", *files]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)

    errors = []
    for line in done.stderr.decode(errors="replace").splitlines():
        message = line.removeprefix("crossfoot: ")
        level, _, text = message.partition(": ")
        if level == "warning":
            warnings.warn(text, stacklevel=2)
            if strict:
                errors.append(text)
        elif level == "note":
            logging.getLogger("crossfoot").info(text)
        else:
            errors.append(message)
    if done.returncode == _BAD_INPUT:
        refusal = ValueError("\n".join(errors))
        if "--" in str(refusal):
            refusal.add_note("Flags are keywords here: --header-line 3 is header_line=3.")
        raise refusal
    if done.returncode != 0:
        raise RuntimeError("\n".join([f"the command ended with status {done.returncode}", *errors]))
    return pa.ipc.open_stream(done.stdout).read_all()
