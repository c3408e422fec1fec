"""Totals and subtotals among the postings."""

import pytest
from export_support import AMOUNT, strictly, warning
from support import refusal, run, totals


@pytest.mark.parametrize(
    "word", ["合计", "本月合计", "総計", "합계", "ИТОГО", "Итого за май", "Total général", "Razem:"]
)
def test_total_words_of_other_languages(ledger, word):
    text = f"day,kind,amount\nMay,a,30.00\n{word},,30\nJune,b,7.50\n"
    assert strictly("total", ledger(text), *AMOUNT) == [["2", "37.50"]]
    path = ledger(text.replace(",,30", ",,35"))
    assert all(part in refusal(path) for part in ["35.00", "30.00"])
    assert totals(path, "--total-rows", "skip") == [["2", "37.50"]]


@pytest.mark.parametrize(
    ("row", "rule"),
    [
        *((row, 1) for row in ["Total,,", "Rent Total,,", ",,Total for March", ",,"]),
        *((row, 2) for row in ["May 2,,Total Energies", "Yhteensä,,"]),
        *((row, None) for row in ["May 2,Fuel,Total Energies", "May 2,,fuel"]),
    ],
)
def test_the_sample_rows_of_the_manual(ledger, row, rule):
    after = "" if "Yht" in row else "May 3,b,x,1\n"

    def status(amount):
        path = ledger(
            f"date,account,memo,amount\nMay,a,x,400\nMay,a,x,500\n{row},{amount}\n{after}"
        )
        return run("total", path, *AMOUNT, "--by", "account").returncode

    assert (status(900), status(901)) == {1: (0, 2), 2: (2, 0), None: (0, 0)}[rule]


def test_a_skipped_total_of_half_the_sum_gets_a_warning(ledger):
    path = ledger("label,amount\nNorth,300\nRent,100\nFees,200\nGrand Total,300\n")
    assert "subtotals" in warning("total", path, *AMOUNT, "--total-rows", "skip")[1]


class TestSubtotalsWithoutAWord:
    HEADER = "account,doc,date,amount\n"
    LIST = "6100,1,May 1,100.00\n6100,2,May 2,50.00\n6100,,,150.00\n"
    LIST += "1000,1,May 1,-100.00\n1000,2,May 2,-50.00\n1000, , ,-150.00\n"

    @pytest.mark.parametrize("end", ["", ",,,0.00\n"])
    @pytest.mark.parametrize("block_bytes", ["1", "4096"])
    def test_get_a_warning_until_they_are_left_out(self, ledger, monkeypatch, end, block_bytes):
        monkeypatch.setenv("CROSSFOOT_TEST_BLOCK_BYTES", block_bytes)
        by_account = "total", ledger(self.HEADER + self.LIST * 30 + end), *AMOUNT, "--by", "account"
        _, line = warning(*by_account, "--where", "account=6100")
        assert "line 4: " in line
        assert "--where 'COL!='" in line
        assert strictly(*by_account, "--where", "doc!=") == [
            ["1000", "60", "-4500.00"],
            ["6100", "60", "4500.00"],
        ]

    def test_the_later_lines_of_an_entry_are_none(self, ledger):
        entries = "6100,1,May 1,10.00\n6200,,,10.00\n1000,,,-20.00\n" * 3
        entries += "6100,2,May 2,7.00\n1000,,,-7.00\n" * 3
        assert strictly("total", ledger(self.HEADER + entries), *AMOUNT) == [["15", "0.00"]]

    def test_two_items_of_an_order_at_one_price_are_none(self, ledger):
        orders = "6100,1,May 1,20.00\n6100,,,20.00\n" * 2
        assert strictly("total", ledger(self.HEADER + orders), *AMOUNT) == [["4", "80.00"]]

    def test_above_their_groups(self, ledger):
        rows = "Rent,,,45\nx,1,May 1,40\nx,2,May 1,5\nFuel,,,7\nx,3,May 2,3\nx,4,May 2,4\n"
        total = "total", ledger(self.HEADER + rows), *AMOUNT
        assert "line 2: " in warning(*total)[1]
        assert strictly(*total, "--where", "doc!=") == [["4", "52"]]

    def test_stars_in_the_margin_mark_them(self, ledger):
        rows = ",,6100,1,100\n,,6100,2,50\n,*,6100,,150\n,,1000,1,7\n"
        path = ledger(",,account,doc,amount\n" + rows)
        assert "line 4" in refusal(path)
        assert strictly("total", path, *AMOUNT, "--total-rows", "skip") == [["3", "157"]]


def test_skipping_a_row_that_the_total_counts_gets_a_warning(ledger):
    path = ledger("day,payee,amount\nMay,Tesco,20\nMay,TOTAL,50\nMay,AAH,45\nTotal,,115\n")
    _, line = warning("total", path, *AMOUNT, "--total-rows", "skip")
    assert "line 3: this row is left out, but the total in line 5" in line
    flags = "--total-rows", "count", "--where", "day!=Total"
    assert strictly("total", path, *AMOUNT, *flags) == [["3", "115"]]


def test_skipping_many_rows_that_do_not_foot_gets_a_warning(ledger):
    entries = "".join(f",May {n},{n},6100,{n}0\n,,,1000,-{n}0\n" for n in range(1, 7))
    path = ledger(",date,number,account,amount\n" + entries)
    _, line = warning("total", path, *AMOUNT, "--total-rows", "skip")
    assert "line 3: this row and 5 more" in line
    assert strictly("total", path, *AMOUNT, "--total-rows", "count") == [["12", "0"]]


def test_stars_in_a_named_first_column(ledger):
    path = ledger(
        "|St|Doc|amount|C|\n| |1|100,00|EUR|\n| |2|25,00-|EUR|\n|* ||75,00|EUR|\n|**||75|EUR|\n"
    )
    assert "line 4" in refusal(path)
    assert strictly("total", path, *AMOUNT, "--total-rows", "skip") == [["2", "75.00"]]


def test_a_total_with_float_dust(ledger):
    text = "day,key,amount\nMay,a,0.10\nMay,a,0.20\nMay,a,0.40\nTotal,,"
    assert strictly("total", ledger(text + "0.7000000000000001\n"), *AMOUNT) == [["3", "0.70"]]
    assert "0.706" in refusal(ledger(text + "0.706\n"))


def test_input_scale_rounds_text_after_the_file_is_footed(ledger):
    path = ledger(
        "day,key,amount\nMay,a,0.004\nMay,a,0.014\nMay,a,5.551115123125783e-17\nTotal,,0.018\n"
    )
    assert strictly("total", path, *AMOUNT, "--input-scale", 2) == [["3", "0.01"]]
    assert strictly("total", path, *AMOUNT, "--input-scale", 2, "--rounding", "up") == [
        ["3", "0.04"]
    ]
    assert "line 2" in refusal(path, "--input-scale", 2, "--rounding", "exact")
    assert totals(ledger("amount\n" + "1249\n" * 9), "--input-scale", -2) == [["9", "10800"]]


@pytest.mark.parametrize(
    "summary", [",,Per ledger,500.00\n,,Difference,0.00\n", ",Rent,,300.00\n,Fees,,200.00\n"]
)
def test_a_summary_below_the_total_gets_a_warning(ledger, summary):
    text = "day,key,memo,amount\nMay 1,Rent,a,300.00\nMay 2,Fees,b,200.00\nTotal,,,500.00\n"
    path = ledger(text + summary)
    assert "line 4: the rows below this total" in warning("total", path, *AMOUNT)[1]
    assert strictly("total", path, *AMOUNT, "--where", "day!=") == [["2", "500.00"]]
    assert strictly("total", ledger(text + "June 1,Rent,c,500.00\n"), *AMOUNT) == [["3", "1000.00"]]
