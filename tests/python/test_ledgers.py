"""read_ledger. The rules of reading have their tests with the command's."""

import inspect
import logging
import re
import subprocess
from decimal import Decimal

import _crossfoot_command
import crossfoot as cf
import pytest
from oracle import bits

EXPORT = """Hauptbuch April
entity;account;side;amount
north;cash;S;1.200,50
north;-rent;H, netto;200,25
south;cash;S;7,00
"""


@pytest.fixture(autouse=True)
def command():
    try:
        return _crossfoot_command.program()
    except RuntimeError:
        pytest.skip("this build has no command")


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "-gl.csv"
    path.write_text(EXPORT, encoding="utf-8-sig")
    return path


def test_postings_are_signed_exact_and_filtered(export, monkeypatch, caplog):
    monkeypatch.chdir(export.parent)
    options = {"sign": "side", "minus": ["H, netto"], "where": ["entity=north"], "header_line": 2}
    with caplog.at_level(logging.INFO, "crossfoot"):
        table = cf.read_ledger(export.name, "amount", **options)
    assert table["account"].to_pylist() == ["cash", "-rent"]
    assert bits(table["amount"].to_pylist()) == bits([Decimal("1200.50"), Decimal("-200.25")])
    assert "left out 1 of 3 rows" in caplog.text
    assert cf.total(table, "amount")["sum"].to_pylist() == [Decimal("1000.25")]


def test_warnings_are_pythons(export):
    with pytest.warns(UserWarning, match="keeps none of the 3 rows") as caught:
        assert len(cf.read_ledger([export], "amount", where="entity=west")) == 0
    assert caught[0].filename == __file__
    with (
        pytest.warns(UserWarning, match="keeps none"),
        pytest.raises(ValueError, match="keeps none"),
    ):
        cf.read_ledger(export, "amount", where="entity=west", strict=True)


def test_bad_input_names_its_cause(export):
    with pytest.raises(FileNotFoundError):
        cf.read_ledger(export.with_name("other.csv"), "amount")
    with pytest.raises(TypeError, match="amount is the name"):
        cf.read_ledger(export, 3)
    with pytest.raises(ValueError, match="-net"):
        cf.read_ledger(export, "-net")
    with pytest.raises(TypeError, match="where is text"):
        cf.read_ledger(export, "amount", where={"entity": "north"})


def test_an_open_file_is_not_read_as_a_list_of_paths(export):
    with open(export) as file, pytest.raises(TypeError, match="not an open file"):
        cf.read_ledger(file, "amount")


def test_the_keywords_are_the_flags(command):
    usage = subprocess.check_output([command, "read", "--help"], text=True)
    flags = {flag.replace("-", "_") for flag in re.findall(r"^  --([a-z-]+)", usage, re.MULTILINE)}
    keywords = set(inspect.signature(cf.read_ledger).parameters) - {"path"}
    assert keywords == flags - {"format", "output", "device", "verbose"}
