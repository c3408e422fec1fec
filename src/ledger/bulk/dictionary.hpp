// Numbers the cells of one column on a device, and keeps the text of each number on the host.
#pragma once

#include "keys/text/text_index.hpp"

#include <arrow/type_fwd.h>

namespace crossfoot::ledger {

/// For one worker. A cell keeps its code to the end of the file.
class cell_dictionary {
 public:
  explicit cell_dictionary(executor const& on) : index_{detail::backend_of(on), "total"} {}

  /// Writes the codes of resident cells, whose quotes are doubled. Returns false, and is of no more
  /// use, if the column is better left to the host: it has too many values, or one is not UTF-8.
  [[nodiscard]] bool encode(detail::text_ref const& cells, std::size_t rows, std::uint32_t* codes);

  /// As utf8. It stays the same object while no cell is new, which spares the rules their work.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData> const& entries() const noexcept {
    return entries_;
  }

 private:
  [[nodiscard]] bool fetch_new_entries();

  detail::text_index index_;
  std::vector<std::int32_t> offsets_{0};
  std::string bytes_;
  std::shared_ptr<arrow::ArrayData> entries_;
};

}  // namespace crossfoot::ledger
