// Office Open XML workbooks, as ECMA-376 part 1, clause 18 defines them.
#include "ledger/workbook/builder.hpp"
#include "ledger/workbook/formats.hpp"
#include "ledger/workbook/values.hpp"

#include <charconv>
#include <cmath>
#include <set>
#include <utility>

namespace crossfoot::ledger {
namespace {

/// Decodes the escapes, such as _x000D_, that stand for UTF-16 units which XML cannot hold.
void unescape(std::string& text) {
  if (text.find("_x") == text.npos) return;
  constexpr std::size_t escape_size = std::size("_x000D_") - 1;
  std::string plain;
  std::u16string units;
  for (std::string_view rest = text; !rest.empty();) {
    std::uint16_t unit = 0;
    if (rest.size() >= escape_size && rest.starts_with("_x") && rest[escape_size - 1] == '_' &&
        std::from_chars(&rest[2], &rest[escape_size - 1], unit, 16).ptr == &rest[escape_size - 1]) {
      units += unit;
      rest.remove_prefix(escape_size);
    } else {
      append_utf16(units, plain);
      units.clear();
      plain += rest.front();
      rest.remove_prefix(1);
    }
  }
  append_utf16(units, plain);
  text = std::move(plain);
}

/// The links from one part to others.
struct relationships : xml_handler {
  struct link {
    std::string type;  ///< The last word of its URI, such as "worksheet".
    std::string part;
  };

  /// An empty `source` means the package itself.
  relationships(package& parts, std::string const& source)
      : folder{source.substr(0, source.rfind('/') + 1)} {
    std::string const part = folder + "_rels/" + source.substr(folder.size()) + ".rels";
    if (!source.empty() || parts.has(part)) parts.parse(part, *this);
  }

  bool open(std::string_view name, xml_attributes attributes) override {
    if (name != "Relationship") return true;
    std::string_view const type = attributes.get("Type");
    std::string_view target = attributes.get("Target");
    if (target.starts_with("./")) target.remove_prefix(2);
    bool const is_from_root = target.starts_with('/') || target.starts_with("../");
    if (is_from_root) target.remove_prefix(target.find('/') + 1);
    by_id[std::string{attributes.get("Id")}] = {std::string{type.substr(type.rfind('/') + 1)},
                                                (is_from_root ? "" : folder) + std::string{target}};
    return false;
  }

  /// The first part of a type, or else `fallback`.
  [[nodiscard]] std::string find(std::string_view type, std::string fallback = "") const {
    for (auto const& [id, link] : by_id) {
      if (link.type == type) return link.part;
    }
    return fallback;
  }

  std::string folder;
  std::map<std::string, link> by_id;
};

/// The main part: the list of sheets, and the settings that say how to read their cells.
struct contents : xml_handler {
  struct tab {
    std::string name, link_id;
    bool is_hidden;
  };

  bool open(std::string_view name, xml_attributes attributes) override {
    if (name == "workbook") return is_workbook = true;
    if (name == "workbookPr") from_1904 |= attributes.is_true("date1904");
    if (name == "calcPr") is_uncalculated = attributes.is_true("fullCalcOnLoad");
    if (name == "sheet") {
      tabs.push_back({std::string{attributes.get("name")}, std::string{attributes.get("id")},
                      attributes.get("state", "visible") != "visible"});
      unescape(tabs.back().name);
    }
    return name == "sheets";
  }

  bool is_workbook = false;
  bool from_1904 = false;
  /// Libraries that cannot calculate save 0 for a formula, and ask Excel to calculate on loading.
  bool is_uncalculated = false;
  std::vector<tab> tabs;
};

struct styles_reader : xml_handler {
  bool open(std::string_view name, xml_attributes attributes) override {
    auto const format_id = [&] { return parse_index(attributes.get("numFmtId", "0")); };
    if (name == "numFmt") styles.add_format(format_id(), attributes.get("formatCode"));
    if (name == "xf") styles.add_style(format_id());
    return name == "styleSheet" || name == "numFmts" || name == "cellXfs" ||
           name == "AlternateContent" || name == "Fallback";
  }

  number_styles styles;
};

/// Gathers the text of a string's runs, without its phonetic guides.
class string_reader : public xml_handler {
 public:
  explicit string_reader(workbook_builder& builder) : builder_{builder} {}

  bool open(std::string_view name, xml_attributes /*attributes*/) override {
    in_text_ = name == "t";
    return in_text_ || name == "si" || name == "r" || name == "sst";
  }

  void text(std::string_view piece) override {
    if (in_text_) text_ += piece;
  }

  void close(std::string_view name) override {
    in_text_ = false;
    if (name != "si") return;
    unescape(text_);
    builder_.add_shared_string(text_);
    text_.clear();
  }

 private:
  workbook_builder& builder_;
  std::string text_;
  bool in_text_ = false;
};

/// Whether a formula only adds one range of its own column, and perhaps rounds the sum. A formula
/// that does more, such as SUM(B2:B9)*0.2 for a tax, may be a posting.
bool sums_column(std::string formula, std::size_t column) {
  std::erase_if(formula, [](char byte) {
    return (byte >= '0' && byte <= '9') || byte == '$' || byte == ' ';
  });
  std::string_view call = formula;
  if (call.starts_with('+')) call.remove_prefix(1);
  if (call.starts_with("ROUND(") && call.ends_with(",)")) call = call.substr(6, call.size() - 8);
  if (!call.ends_with(')') || call.find('(') != call.rfind('(')) return false;
  std::string letters = cell_name(1, column);
  letters.pop_back();
  std::string const range = letters + ':' + letters;
  return call == "SUM(" + range + ')' || call == "SUBTOTAL(," + range + ')' ||
         call.starts_with("SUMIFS(" + range + ',') || call.starts_with("SUMIF(" + range + ',') ||
         (call.starts_with("SUMIF(") && call.ends_with(',' + range + ')'));
}

class sheet_reader : public xml_handler {
 public:
  sheet_reader(workbook_builder& builder, number_styles const& styles, bool is_uncalculated)
      : builder_{builder}, styles_{styles}, is_uncalculated_{is_uncalculated} {}

  bool open(std::string_view name, xml_attributes attributes) override {
    in_value_ = name == "v" || name == "t";
    in_formula_ = name == "f";
    if (in_value_) {
      has_value_ = true;
    } else if (name == "c") {
      begin_cell(attributes);
    } else if (name == "row") {
      std::string_view const number = attributes.get("r");
      row_number_ = number.empty() ? row_number_ + 1 : parse_index(number);
      column_ = 0;
      if (attributes.is_true("hidden")) builder_.hide_row(row_number_);
    } else if (name == "is") {
      type_ = "inlineStr";
      value_.clear();
    } else if (name == "f") {
      has_formula_ = true;
      shared_id_ = attributes.get("si");
    } else if (name == "mergeCell") {
      merge(attributes.get("ref"));
    } else if (name == "sheetData") {
      in_cells_ = true;
    } else {
      return in_cells_ ? name != "rPh" && name != "extLst" && name != "Choice"
                       : name == "mergeCells" || is_root();
    }
    return true;
  }

  void text(std::string_view piece) override {
    if (in_value_) value_ += piece;
    if (in_formula_) formula_ += piece;
  }

  void close(std::string_view name) override {
    in_value_ = in_formula_ = false;
    if (name == "c") {
      end_cell();
      ++column_;
    } else if (name == "sheetData") {
      in_cells_ = false;
    }
  }

 private:
  bool is_root() { return !std::exchange(has_root_, true); }

  void begin_cell(xml_attributes attributes) {
    type_.clear();
    value_.clear();
    formula_.clear();
    style_ = 0;
    has_formula_ = has_value_ = false;
    for (char const** pair = attributes.pairs; *pair != nullptr; pair += 2) {
      std::string_view const name = local_name(pair[0]), value = pair[1];
      if (value.empty()) continue;
      if (name == "r") move_to(value);
      if (name == "s") style_ = parse_index(value);
      if (name == "t") type_ = value;
    }
  }

  /// `reference` is such as "B3". A cell without one follows the cell before it.
  void move_to(std::string_view reference) {
    constexpr std::size_t max_letters = 3;
    std::size_t letters = 0, column_number = 0;
    for (; letters < reference.size() && letters < max_letters; ++letters) {
      unsigned const letter = (reference[letters] | 0x20) - 'a';
      if (letter >= 26) break;
      column_number = column_number * 26 + letter + 1;
    }
    if (letters == 0) refuse_damaged("a cell is named \"" + std::string{reference} + '"');
    column_ = column_number - 1;
    row_number_ = parse_index(reference.substr(letters));
  }

  /// `range` is such as "A2:A5".
  void merge(std::string_view range) {
    std::size_t const colon = range.find(':');
    if (colon == range.npos) return;
    move_to(range.substr(colon + 1));
    std::size_t const last_row = row_number_;
    move_to(range.substr(0, colon));
    if (row_number_ < last_row) builder_.merge_down(row_number_, column_);
  }

  /// Cells that share a formula have one id, and only the first of them has its text.
  bool is_column_sum() {
    if (formula_.empty()) return shared_sums_.contains(shared_id_);
    if (formula_.find("SU") == formula_.npos || !sums_column(formula_, column_)) return false;
    if (!shared_id_.empty()) shared_sums_.insert(shared_id_);
    return true;
  }

  void end_cell() {
    std::string_view const type = type_;
    bool const is_text = type == "str" || type == "inlineStr";
    auto const add = [&](sheet_cell cell) { builder_.add(row_number_, column_, cell); };
    if (has_formula_ && (!has_value_ || (value_.empty() && !is_text) ||
                         (is_uncalculated_ && value_ == "0" && !is_text && type != "b"))) {
      add({unsaved_formula, cell_kind::error});
    } else if (value_.empty()) {
      if (type == "e") add({"#VALUE!", cell_kind::error});
    } else if (type.empty() || type == "n") {
      double const number = parse_double(value_);
      sheet_cell cell = std::isnan(number) ? sheet_cell{value_, cell_kind::error}
                                           : styles_.to_cell(number, style_, buffer_);
      if (has_formula_ && is_column_sum() && cell.is_number()) cell.kind = cell_kind::column_sum;
      add(cell);
    } else if (type == "s") {
      builder_.add_shared(row_number_, column_, parse_index(value_));
    } else if (is_text) {
      unescape(value_);
      add({value_, cell_kind::text});
    } else if (type == "b") {
      add(boolean_cell(value_ == "1" || value_ == "true"));
    } else if (type == "d") {
      add(iso_date_cell(value_, buffer_));
    } else if (type == "e") {
      add({value_, cell_kind::error});
    } else {
      refuse_damaged("cell " + cell_name(row_number_, column_) + " has the type \"" + type_ + '"');
    }
  }

  workbook_builder& builder_;
  number_styles const& styles_;
  bool is_uncalculated_;
  std::string formula_, shared_id_;
  std::set<std::string> shared_sums_;  ///< The ids of shared formulas that sum their column.
  bool in_formula_ = false;
  bool has_root_ = false, in_cells_ = false, in_value_ = false;
  std::string buffer_;

  // The cell being read.
  std::size_t row_number_ = 0, column_ = 0, style_ = 0;
  std::string type_, value_;
  bool has_formula_ = false, has_value_ = false;
};

}  // namespace

std::vector<worksheet> read_xlsx(package& parts) {
  std::string const main = relationships{parts, ""}.find("officeDocument", "xl/workbook.xml");
  if (main.ends_with(".bin")) refuse("this is a binary .xlsb workbook; save it as .xlsx");
  contents book;
  parts.parse(main, book);
  if (!book.is_workbook) refuse("this Office document is not a workbook");

  relationships const links{parts, main};
  styles_reader formats;
  if (std::string const part = links.find("styles"); !part.empty()) parts.parse(part, formats);
  if (book.from_1904) formats.styles.use_1904_dates();

  // If the strings are missing, the first cell that needs one says so.
  workbook_builder builder;
  if (std::string const part = links.find("sharedStrings"); parts.has(part)) {
    string_reader strings{builder};
    parts.parse(part, strings);
  }

  for (contents::tab const& tab : book.tabs) {
    auto const link = links.by_id.find(tab.link_id);
    if (link == links.by_id.end()) {
      if (tab.link_id.empty() && tab.is_hidden) continue;  // A module of macros from Excel 95.
      refuse_damaged("sheet \"" + tab.name + "\" is missing");
    }
    if (link->second.type == "chartsheet" || link->second.type == "dialogsheet") continue;
    builder.begin_sheet(tab.name, tab.is_hidden);
    sheet_reader cells{builder, formats.styles, book.is_uncalculated};
    parts.parse(link->second.part, cells);
    builder.end_sheet();
  }
  return std::move(builder).finish();
}

}  // namespace crossfoot::ledger
