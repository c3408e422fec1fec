"""A statement's opening and closing balances, and the order of its rows."""

from decimal import Decimal

import pyarrow as pa
import pytest
from export_support import AMOUNT, SIDES, strictly, warning
from running import said, save
from support import refusal, totals


class TestBalanceRows:
    OPENING, CLOSING = "May 1,Opening balance,1000.00\n", "May 31,Closing balance,1500.00\n"
    POSTINGS = "May 2,rent,-400.00\nMay 3,wages,900.00\n"

    @pytest.mark.parametrize(
        "rows",
        [
            OPENING + POSTINGS + CLOSING,
            CLOSING + POSTINGS + OPENING,
            OPENING + CLOSING + POSTINGS,
            OPENING + POSTINGS + "Total,,500\n" + CLOSING,
            OPENING + POSTINGS + CLOSING + "Total,,1500\n",
            POSTINGS + "May 31,Balance c/f,500\n",
            ",Saldo inicial,7\nx,rent,-400\n,SALDO FINAL:,-393\ny,wages,900.00\n,期末余额,507\n",
            "x,rent,-400\n,Carried forward,-400\n,Brought forward,-400\ny,wages,900.00\n",
            "x,Solde au 30/04,1000\n" + POSTINGS + "y,SOLDE AU 31/05,1500\n",
            "y,Balance as of 31 May,1500\n" + POSTINGS + "x,Balance as of 30 April,1000\n",
            ",Saldo do dia,7\nx,rent,-400\n,Saldo do dia,-393\ny,wages,900.00\n,Saldo do dia,507\n",
            ",EB-Wert,1000\n" + POSTINGS + ",Monatssumme,500\n,Endsaldo,1500\n",
        ],
    )
    def test_they_foot_and_are_left_out(self, ledger, rows):
        found, notes = said("total", ledger("day,what,amount\n" + rows), *AMOUNT, "--strict")
        assert (found, "foots" in notes) == ([["2", "500.00"]], True)

    def test_a_missing_line_gives_both_figures(self, ledger):
        path = ledger(f"day,what,amount\n{self.OPENING}May 3,wages,900.00\n{self.CLOSING}")
        assert all(
            part in refusal(path) for part in ["line 4", "1500.00", "1900.00", "--total-rows"]
        )
        assert totals(path, "--total-rows", "skip") == [["1", "900.00"]]
        assert totals(path, "--total-rows", "count") == [["3", "3400.00"]]

    @pytest.mark.parametrize("flags", [[], ["--total-rows", "skip"]], ids=str)
    def test_a_lone_opening_counts_with_a_note(self, ledger, flags):
        path = ledger("day,what,amount\n" + self.OPENING + self.POSTINGS)
        rows, notes = said("total", path, *AMOUNT, *flags, "--strict")
        assert (rows, "line 2 counts" in notes) == ([["3", "1500.00"]], True)

    def test_an_opening_row_that_may_count_twice_or_not_at_all(self, tmp_path):
        text = "day,what,amount\n" + self.OPENING + self.POSTINGS
        may, june = save(tmp_path, "may", text), save(tmp_path, "june", text)
        opening = ["--opening", save(tmp_path, "open", "closing\n1000\n")]
        assert "twice" in warning("total", may, june, *AMOUNT)[1]
        assert "twice" in warning("balance", may, *AMOUNT, *opening)[1]
        rows = strictly("balance", may, *AMOUNT, *opening, "--where", "what!=Opening balance")
        assert rows[-1][-1] == "1500.00"
        whole = save(tmp_path, "whole", text + self.CLOSING)
        assert "--opening" in warning("total", whole, *AMOUNT, "--stats", "closing")[1]
        assert strictly("total", whole, *AMOUNT, "--stats", "closing", *opening) == [["1500.00"]]

    def test_the_same_words_at_both_ends_are_checked_and_open_the_balance(self, ledger):
        text = f"day,what,amount\nx,Solde au 30/04,1000\n{self.POSTINGS}y,Solde au 31/05,"
        for flags in [], ["--total-rows", "skip"]:
            assert (
                strictly("balance", ledger(text + "1500\n"), *AMOUNT, *flags)[-1][-1] == "1500.00"
            )
        assert "closing balance" in refusal(ledger(text + "1501\n"))

    def test_a_closing_balance_in_unknown_words(self, ledger):
        path = ledger(f"day,what,amount\n{self.OPENING}May 2,rent,-400\nMay 3,New Balance,600\n")
        assert "line 4" in refusal(path)

    def test_entries_and_accounts_with_such_names_are_postings(self, ledger):
        entry = "cash,Opening balance,5\nequity,Opening balance,-5\ncash,sale,2\n"
        entry += "cash,Closing balance,-7\nsheet,Closing balance,7\n"
        assert strictly("total", ledger("key,what,amount\n" + entry), *AMOUNT) == [["5", "2"]]
        assert totals(ledger("key,amount\nOpening Balance Equity,5\nNew Balance,9\n")) == [
            ["2", "14"]
        ]

    def test_balance_starts_from_the_first_opening_row(self, tmp_path):
        may = save(
            tmp_path, "may", "day,what,amount\n" + self.OPENING + self.POSTINGS + self.CLOSING
        )
        june = save(
            tmp_path,
            "june",
            "day,what,amount\n,Opening balance,1500\nx,fee,-1\n,Closing balance,1499\n",
        )
        rows = strictly("balance", may, june, *AMOUNT)
        assert [row[-1] for row in rows] == ["1000.00", "600.00", "1500.00", "1499.00"]
        assert strictly("read", may, *AMOUNT) == [
            ["May 2", "rent", "-400.00"],
            ["May 3", "wages", "900.00"],
        ]

    def test_a_statement_with_the_newest_row_on_top(self, ledger):
        path = ledger(
            "day,what,amount\n" + self.CLOSING + "x,wages,900\ny,rent,-400\n" + self.OPENING
        )
        assert "--newest-first" in warning("balance", path, *AMOUNT)[1]
        rows = strictly("balance", path, *AMOUNT, "--newest-first")
        assert [row[-1] for row in rows] == ["1500.00", "600.00", "1000.00"]

    @pytest.mark.parametrize("summary", [OPENING + CLOSING, CLOSING + OPENING])
    @pytest.mark.parametrize("layout", ["{summary}{postings}", "{postings}{summary}"])
    def test_a_summary_opens_the_balance_wherever_it_stands(self, ledger, layout, summary):
        path = ledger("day,what,amount\n" + layout.format(summary=summary, postings=self.POSTINGS))
        rows = strictly("balance", path, *AMOUNT)
        assert [row[-1] for row in rows] == ["1000.00", "600.00", "1500.00"]
        rows = strictly("balance", path, *AMOUNT, "--newest-first")
        assert [row[-1] for row in rows] == ["1500.00", "1900.00", "1000.00"]

    def test_an_account_that_is_balanced_off_on_the_other_side(self, ledger):
        path = ledger(
            "what,in,out\nBalance b/d,100,\nsale,50,\nrent,,30\nBalance c/d,,120\nTotal,150,150\n"
        )
        assert strictly("total", path, *SIDES) == [["2", "20"]]


class TestSeveralStatements:
    """`balance` carries each group's balance from one statement to the next."""

    @staticmethod
    def statement(opening, *amounts, key="cash"):
        closing = sum(map(Decimal, amounts), Decimal(opening))
        rows = [("Opening balance", opening), *(("fee", amount) for amount in amounts)]
        rows.append(("Closing balance", closing))
        return "".join(f"{key},{what},{amount}\n" for what, amount in rows)

    @pytest.fixture(params=["one file", "a file each"])
    def files(self, request, tmp_path):
        def save_all(*statements):
            texts = ["".join(statements)] if request.param == "one file" else statements
            return [
                save(tmp_path, f"part{index}", "key,what,amount\n" + text)
                for index, text in enumerate(texts)
            ]

        return save_all

    def test_a_missing_statement_gets_one_warning_with_both_figures(self, files):
        paths = files(*(self.statement(opening, "-1.50") for opening in ["10", "7.00", "5.50"]))
        rows, line = warning("balance", *paths, *AMOUNT)
        assert [row[-1] for row in rows] == ["10.00", "8.50", "7.00", "5.50"]
        assert "is 7.00, but the balance before it is 8.50" in line
        assert "like this" not in line

    def test_a_statement_without_postings_does_not_open_twice(self, files):
        paths = files(self.statement("10"), self.statement("10", "-1"))
        assert [row[-1] for row in strictly("balance", *paths, *AMOUNT)] == ["10", "9"]

    def test_each_group_has_its_own_balance(self, files):
        first = self.statement("10", "-1"), self.statement("50", "2", key="bank")
        paths = files(*first, self.statement("9", "3"), self.statement("52", "4", key="bank"))
        rows = strictly("balance", *paths, *AMOUNT, "--by", "key")
        assert [row[-1] for row in rows] == ["10", "9", "50", "52", "12", "56"]
        paths = files(*first, self.statement("53", "4", key="bank"))
        assert 'of "bank" is 53' in warning("balance", *paths, *AMOUNT, "--by", "key")[1]

    def test_a_condition_explains_a_difference(self, files):
        paths = files(self.statement("10", "-1", "2"), self.statement("11", "3"))
        assert strictly("balance", *paths, *AMOUNT, "--where", "amount=0..")[-1][-1] == "15"

    @pytest.mark.parametrize(
        "kind", [pa.int8(), pa.decimal128(5, 1), pa.decimal256(40, 2)], ids=str
    )
    def test_the_opening_file_is_compared_too(self, files, parquet, kind):
        paths = files(self.statement("10", "-1"))

        def call(balance):
            opening = parquet({"closing": pa.array([balance], kind)})
            return "balance", *paths, *AMOUNT, "--opening", opening

        assert Decimal(strictly(*call(10))[-1][-1]) == 9
        rows, line = warning(*call(12))
        assert (Decimal(rows[-1][-1]), "before it is 12" in line) == (11, True)


def test_skipping_a_closing_row_in_other_words_takes_its_opening_too(ledger):
    rows = "May,Previous balance,500\nMay,Payment,-500\nMay,Shop,100\nMay,New Balance,100\n"
    path = ledger("day,text,amount\n" + rows)
    assert strictly("total", path, *AMOUNT, "--total-rows", "skip") == [["2", "-400"]]


@pytest.mark.parametrize("footer", ["Kontostand;30.04.2026", '"Alter Kontostand";"1.000,00 EUR"'])
def test_a_short_row_that_states_a_balance(ledger, footer):
    path = ledger(f"day;text;amount\nMay;Rent;-80,00\n{footer}\n")
    rows, notes = said("total", path, *AMOUNT, "--strict")
    assert (rows, "left out unchecked: 1" in notes) == ([["1", "-80.00"]], True)


def test_newest_first(ledger):
    path = ledger("day,amount\n2024-05-02,-400\n2024-05-02,900\n2024-05-01,100\n")
    assert "--newest-first" in warning("balance", path, *AMOUNT, "--order-by", "day")[1]
    for flags in ["--order-by", "day"], []:
        rows = strictly("balance", path, *AMOUNT, *flags, "--newest-first")
        assert [row[-1] for row in rows] == ["600", "1000", "100"]
    path = ledger("day,amount\n2024-05-02,-400\n2024-05-01,100\n")
    assert len(strictly("balance", path, *AMOUNT, "--order-by", "day")) == 2
