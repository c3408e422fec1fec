#include "ledger/source.hpp"

#include "ledger/workbook/workbook.hpp"

namespace crossfoot::ledger {
namespace {

/// Files that would otherwise be taken for CSV in another encoding.
void refuse_packed(std::string_view start) {
  struct signature {
    std::string_view first;
    std::string_view kind;
    /// More bytes that must match. bzip2 has its block size, which varies, between the two parts.
    std::string_view second{};
    std::size_t second_offset = 0;
  };
  static constexpr signature signatures[] = {{"7z\xbc\xaf\x27\x1c", "a 7z archive"},
                                             {"BZh", "compressed with bzip2", "1AY&SY", 4},
                                             {"\3757zXZ", "compressed with xz"},
                                             {"\x04\x22\x4d\x18", "compressed with lz4"},
                                             {"FEA1", "Feather of version 1"},
                                             {"%PDF-", "a PDF document"},
                                             {"<?xml", "XML"},
                                             {"<html", "a web page"},
                                             {"<!DOCTYPE", "a web page"}};
  for (auto const& [first, kind, second, second_offset] : signatures) {
    if (!start.starts_with(first) || start.find(second) != second_offset) continue;
    fail("this is {}; save or unpack it as a workbook, or as CSV, which may be in gzip or zstd",
         kind);
  }
}

file_format format_of(std::string const& start) {
  bool const is_typed = start.starts_with("PAR1") || start.starts_with(arrow_file_start) ||
                        start.starts_with("\xff\xff\xff\xff");
  if (is_typed) return file_format::typed;
  return is_workbook(start) ? file_format::workbook : file_format::csv;
}

constexpr std::size_t longest_signature = 10;

}  // namespace

bool is_csv(input const& file) {
  return format_of(file.first_bytes(longest_signature)) == file_format::csv;
}

source_opener opener_of(std::shared_ptr<input const> const& file, reading_options const& reading) {
  std::string const start = file->first_bytes(longest_signature);
  file_format const format = format_of(start);
  if (format == file_format::typed)
    return start.starts_with("PAR1") ? parquet_opener(*file, reading) : ipc_opener(file, reading);
  if (format == file_format::workbook) return workbook_opener(*file, reading);
  refuse_packed(start);
  return csv_opener(file, reading);
}

file_pass passes_by(source_opener open) {
  return [open = std::move(open)](auto const& columns, pass_visitor const& visit) {
    try {
      auto const again = open();
      auto const parts = again->make_reader(columns);
      line_number first = 0;
      std::optional<part_report> report;
      while (parts->read_part([&](grid const& rows) { return visit(rows, first); }, report)) {
        first += report->lines;
      }
    } catch (std::bad_alloc const&) {
      throw;
    } catch (std::exception const&) {
      // If the damage matters, the main pass meets it, unless it stops at an earlier fault.
      return;
    }
  };
}

}  // namespace crossfoot::ledger
