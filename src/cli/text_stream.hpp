// A file's bytes as UTF-8.
#pragma once

#include "cli/input.hpp"

namespace crossfoot::cli {

/// `bytes`, which is a stream of `file`, without any gzip or zstd and converted from `encoding`.
[[nodiscard]] std::shared_ptr<arrow::io::InputStream> text_stream(
    input const& file, std::shared_ptr<arrow::io::InputStream> bytes,
    std::optional<std::string> const& encoding);

}  // namespace crossfoot::cli
