// How the library reports failure on the host.
#pragma once

#include <crossfoot/number/config.hpp>

#include <optional>
#include <stdexcept>
#include <string>

namespace crossfoot {

enum class errc : std::uint8_t {
  none,
  overflow,          ///< A result does not fit its type.
  inexact,           ///< `rounding::exact` met a result that needs rounding.
  division_by_zero,  ///< Also weights that add up to zero.
  invalid_value,     ///< An input is the invalid value, or has no image in the result's type.
  bad_text,          ///< Text is not a number.
  bad_argument,      ///< Types, lengths, ids or options do not fit the call.
  out_of_memory,
  device,     ///< CUDA failed, or there is no GPU.
  bad_bytes,  ///< Stored state is damaged, or of a newer version.
};

/// The base of everything the library throws. `what()` names the operation, the place and the
/// cause.
class error : public std::runtime_error {
 public:
  error(errc code, std::string const& message, std::optional<std::uint64_t> index = {})
      : std::runtime_error{message}, code_{code}, index_{index} {}

  [[nodiscard]] errc code() const noexcept { return code_; }
  /// The first row or group at fault, counted from 0, where there is one.
  [[nodiscard]] std::optional<std::uint64_t> index() const noexcept { return index_; }

 private:
  errc code_;
  std::optional<std::uint64_t> index_;
};

class cuda_error : public error {
 public:
  using error::error;
};

}  // namespace crossfoot
