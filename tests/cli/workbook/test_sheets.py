"""Which sheet is read, and its hidden, merged and total rows."""

import io
import zipfile

import openpyxl
import pytest
import workbooks as make
import xlsxwriter
import xlwt
from support import refusal, totals
from workbook_support import HEADER, POSTINGS, SUMS, every_writer, noted
from workbooks import ods_row, ods_text, ods_value


@every_writer
def test_hidden_rows_count_with_a_note(saved, write):
    rows, notes = noted(saved(write(POSTINGS, hidden=[2])), "--by", "key")
    assert rows == SUMS
    assert "hidden" in notes


def test_filtered_ods_rows_count_with_a_note(saved):
    row = ods_row(ods_text("a"), ods_value("float", 2), repeats=2, visibility="filter")
    rows, notes = noted(saved(make.ods(row)))
    assert rows == [["2", "4"]]
    assert "hidden" in notes


@every_writer
def test_titles_and_total_rows_are_read_as_in_csv(saved, write):
    titled = [["Ledger for March"], [], *POSTINGS, []]
    rows, notes = noted(saved(write([*titled, ["Total", 2.75]])), "--by", "key")
    assert rows == SUMS
    assert "foots" in notes
    message = refusal(saved(write([*titled, ["Total", 3.75]])))
    assert all(part in message for part in ["2.75", "3.75"])


def with_sheets(**sheets):
    book = openpyxl.Workbook()
    book.create_chartsheet("Chart").add_chart(openpyxl.chart.BarChart())
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_the_one_sheet_with_the_columns_is_found(saved):
    path = saved(
        with_sheets(Cover=[["Prepared by", "Ann"]], Other=[["amount"], [9]], March=POSTINGS)
    )
    assert noted(path, "--by", "key")[0] == SUMS


def test_several_sheets_that_fit_need_a_choice(saved):
    path = saved(with_sheets(March=POSTINGS, April=[HEADER, ["a", 2.5]]))
    assert all(part in refusal(path) for part in ["March", "April", "--sheet"])
    assert noted(path, "--sheet", "April")[0] == [["1", "2.5"]]
    assert all(part in refusal(path, "--sheet", "May") for part in ["May", "March", "April"])


def test_a_sheet_that_repeats_another_as_text_needs_no_choice(saved):
    numbers = [HEADER, ["a", 12], ["b", 0.5]]
    path = saved(with_sheets(Raw=[HEADER, ["a", "$12.00"], ["b", "$0.50"]], Clean=numbers))
    rows, notes = noted(path)
    assert (rows, '"Raw"' in notes) == ([["2", "12.5"]], True)
    for other in numbers, [HEADER, ["a", "$12.00"], ["b", "$0.60"]]:
        assert "--sheet" in refusal(saved(with_sheets(Raw=other, Clean=numbers)))


def test_merged_keys_need_filling_down(saved):
    xlsx, xls = openpyxl.Workbook(), xlwt.Workbook()
    sheet = xls.add_sheet("Ledger")
    for at, row in enumerate([["day", *HEADER], ["May", "a", 100], ["May", None, 20]]):
        xlsx.active.append(row)
        sheet.write(at, 0, row[0])
        sheet.write(at, 2, row[2])
    xlsx.active.merge_cells("B2:B3")
    sheet.write(0, 1, "key")
    sheet.write_merge(1, 2, 1, 1, "a")
    for book in xlsx, xls:
        book.save(content := io.BytesIO())
        path = saved(content.getvalue())
        assert "--fill-down '#2'" in noted(path, "--where", "key=a")[1]
        assert totals(path, "--by", "key", "--fill-down", "#2") == [["a", "2", "120"]]
        assert totals(path) == [["2", "120"]]


def test_a_formula_that_sums_its_own_column_is_a_total_row(saved):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["key", "rent", "fees", "Overheads", "split", "All costs"])
        sheet.write_column("B1", ["amount", 100, 20])
        sheet.write_formula("B4", "=SUM($B$2:B3)", value=120)
        sheet.write_formula("B5", "=SUM(C5:D5)", value=7)
        sheet.write_formula("B6", "=SUBTOTAL(9,B2:B5)", value=127)
    rows, notes = noted(saved(content.getvalue()))
    assert (rows, "2 total rows" in notes) == ([["3", "127"]], True)


def with_formulas(*formulas):
    """Postings of 100 and 20, and then a row for each formula and its value."""
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["key", "rent", "fees", *["more"] * len(formulas)])
        sheet.write_column("B1", ["amount", 100, 20])
        for row, (formula, value) in enumerate(formulas, 3):
            sheet.write_formula(row, 1, formula, value=value)
    return content.getvalue()


@pytest.mark.parametrize(
    "formula",
    [
        "=+SUM(B2:B3)",
        "=ROUND(SUM(B2:B3), 2)",
        '=SUMIF(A2:A3,"*",B2:B3)',
        '=SUMIF(B2:B3,">0")',
        '=SUMIFS(B2:B3,A2:A3,"*")',
    ],
)
def test_other_sums_of_the_column(saved, formula):
    assert noted(saved(with_formulas((formula, 120))))[0] == [["2", "120"]]


@pytest.mark.parametrize(
    "formula", ["=SUM(B2:B3)*0.05", "=SUM(B2:B3)/SUM(B3:B3)", '=SUMIF(A2:A3,"x",Data!B2:B3)']
)
def test_a_formula_that_does_more_is_a_posting(saved, formula):
    assert totals(saved(with_formulas((formula, 6)))) == [["3", "126"]]


def test_a_summary_that_was_filled_down(saved):
    """Excel gives the text of a shared formula only in its first cell."""
    first = b"SUMIF($A$2:$A$3,A4,$B$2:$B$3)"
    plain = zipfile.ZipFile(io.BytesIO(with_formulas((first.decode(), 100), ("=next", 20))))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as shared:
        for name in plain.namelist():
            part = plain.read(name).replace(b"<f>next</f>", b'<f t="shared" si="0"/>')
            shared.writestr(name, part.replace(b"<f>", b'<f t="shared" ref="B4:B5" si="0">'))
    path = saved(content.getvalue())
    assert "--total-rows skip" in refusal(path)
    assert totals(path, "--total-rows", "skip") == [["2", "120"]]


def test_the_residue_of_a_formula_names_its_remedy(saved):
    path = saved(with_formulas(("=0.1+0.2-0.3", 0.1 + 0.2 - 0.3), ("=1", 250000000.1)))
    assert "--input-scale" in refusal(path)
    assert totals(path, "--input-scale", 2) == [["4", "250000120.10"]]
