#include "product/tiles.hpp"

#include "product/remainder_jobs.hpp"

#include <algorithm>

namespace crossfoot::detail {
namespace {

std::size_t round_up(std::size_t count, std::size_t multiple) {
  return divide_up(count, multiple) * multiple;
}

/// Chooses the moduli for the widths that the operands want, and widens their windows by the bits
/// that are to spare.
remainder_system fit_windows(backend const& on, std::uint32_t largest_modulus, product_operand& a,
                             product_operand& b) {
  int const length_bits = bit_width(wide<1>{std::max<std::size_t>(a.ref().length, 1) - 1});
  remainder_system const system{largest_modulus, a.wanted_width() + b.wanted_width() + length_bits};
  int const more = on.tuned.window_bits != 0 ? 0 : system.spare_bits / 2;
  a.set_width(std::min(a.wanted_width() + more, max_factor_bits));
  if (&a != &b) b.set_width(std::min(b.wanted_width() + more, max_factor_bits));
  return system;
}

template <class Remainders>
class tiled_product {
 public:
  tiled_product(backend& on, blas const& library, product_operand& a, product_operand& b)
      : on_{on},
        library_{library},
        system_{fit_windows(on, Remainders::largest_modulus, a, b)},
        a_{a.ref()},
        b_{b.ref()},
        symmetric_{&a == &b} {
    choose_shape();
    std::size_t const moduli = system_.list.count;
    left_ = on.make<factor_type>(moduli * rows_ * depth_);
    if (!symmetric_ || rows_ < a_.lines) right_ = on.make<factor_type>(moduli * columns_ * depth_);
    sums_ = on.make<typename Remainders::sum>(moduli * strip_ * columns_);
    if (depth_ < a_.length)
      carried_ = on.make<typename Remainders::kept>(moduli * rows_ * columns_);
  }

  void run(std::function<void(tile_ref const&)> const& finish) {
    for (std::size_t i = 0; i < a_.lines; i += rows_) {
      for (std::size_t j = 0; j < (symmetric_ ? i + 1 : b_.lines); j += columns_) {
        std::size_t place = 0;
        do multiply_blocks(block_of(a_, i, rows_, place), block_of(b_, j, columns_, place), finish);
        while ((place += depth_) < a_.length);
      }
    }
  }

 private:
  using factor_type = typename Remainders::factor;
  using writer = write_remainders<Remainders>;

  static std::size_t padded(std::size_t lines) {
    return round_up(lines, Remainders::line_multiple);
  }

  /// Cuts a block into equal strips of about `room` lines. On the diagonal they are narrower still,
  /// to leave out most of the cells above it.
  std::size_t strip_lines(std::size_t room) const {
    std::size_t const least = on_.is_host() ? tune::host_strip_lines : tune::gpu_strip_lines;
    std::size_t const most = std::max(symmetric_ ? std::min(room, rows_ / 8) : room, least);
    return padded(divide_up(rows_, divide_up(rows_, most)));
  }

  /// The largest blocks that fit the memory. Each is converted once for each block that it meets.
  void choose_shape() {
    std::size_t const length = std::max<std::size_t>(a_.length, 1), moduli = system_.list.count;
    std::size_t const usual = on_.is_host() ? tune::host_tile_bytes : tune::gpu_tile_bytes;
    std::size_t const budget = on_.tuned.tile_bytes != 0 ? on_.tuned.tile_bytes : usual;
    std::size_t down = 1, across = 1, along = divide_up(length, Remainders::max_depth);
    while (true) {
      rows_ = padded(divide_up(a_.lines, down));
      columns_ = padded(divide_up(b_.lines, across));
      depth_ = round_up(divide_up(length, along), operand_block::depth_multiple);
      strip_ = strip_lines(budget / 4 / (moduli * sizeof(typename Remainders::sum)) / columns_);
      // A cell of a strip may also be listed as open, in 4 bytes.
      uint128 const bytes =
          uint128{rows_ + columns_} * depth_ * moduli * sizeof(factor_type) +
          uint128{strip_} * columns_ * (moduli * sizeof(typename Remainders::sum) + 4) +
          uint128{along > 1 ? rows_ : 0} * columns_ * moduli * sizeof(typename Remainders::kept);
      std::size_t const side = std::max(rows_, columns_);
      if (bytes <= budget || std::max(side, depth_) <= operand_block::depth_multiple) return;
      // Shallow blocks cost less than narrow ones, which are converted more often.
      std::size_t& parts = 2 * depth_ > side && depth_ > operand_block::depth_multiple ? along
                           : rows_ >= columns_                                         ? down
                                                                                       : across;
      parts += 1 + parts / 8;
      if (symmetric_) across = down;
    }
  }

  void convert(operand_ref const& of, operand_block const& block, factor_type* planes) {
    writer const job{of, block, reinterpret_cast<typename writer::packed*>(planes), system_.list};
    on_.run(job, job.indexes());
  }

  operand_block block_of(operand_ref const& of, std::size_t line, std::size_t lines,
                         std::size_t place) const {
    std::size_t const depth = std::clamp<std::size_t>(of.length - place, 1, depth_);
    return {line, padded(std::min(lines, of.lines - line)), place,
            round_up(depth, operand_block::depth_multiple)};
  }

  /// If these blocks end their lines, each strip is a tile to finish.
  void multiply_blocks(operand_block const& left, operand_block const& right,
                       std::function<void(tile_ref const&)> const& finish) {
    bool const diagonal = symmetric_ && left.first_line == right.first_line;
    bool const is_first = left.first_place == 0, is_last = left.first_place + depth_ >= a_.length;
    std::size_t const moduli = system_.list.count;
    convert(a_, left, left_.get());
    if (!diagonal) convert(b_, right, right_.get());
    for (std::size_t first = 0; first < left.lines; first += strip_) {
      std::size_t const rows = std::min(strip_, left.lines - first);
      std::size_t const columns = diagonal ? first + rows : right.lines;
      library_.multiply({left_.get() + first * left.depth, (diagonal ? left_ : right_).get(),
                         sums_.get(), rows, columns, left.depth, moduli, left.size(),
                         right.size()});
      if (!is_first || !is_last) {
        on_.run(carry_sums<Remainders>{sums_.get(), carried_.get() + moduli * first * columns_,
                                       rows * columns, is_first, is_last, system_.list},
                rows * columns);
      }
      if (!is_last) continue;
      finish({a_, b_, symmetric_, left.first_line + first, right.first_line, rows, columns,
              library_.takes_bytes, sums_.get(), system_.weights});
    }
  }

  backend& on_;
  blas const& library_;
  remainder_system system_;
  operand_ref a_, b_;
  bool symmetric_;
  std::size_t rows_ = 0, columns_ = 0, depth_ = 0, strip_ = 0;
  buffer_of<factor_type> left_, right_;
  buffer_of<typename Remainders::sum> sums_;
  buffer_of<typename Remainders::kept> carried_;
};

}  // namespace

void for_each_tile(backend& on, blas library, product_operand& a, product_operand& b,
                   std::function<void(tile_ref const&)> const& finish) {
  if (a.ref().lines == 0 || b.ref().lines == 0) return;
  if (!library.multiply) library = on.dispatch([](auto& worker) { return blas_of(worker); });
  if (library.takes_bytes) return tiled_product<byte_remainders>{on, library, a, b}.run(finish);
  tiled_product<double_remainders>{on, library, a, b}.run(finish);
}

void throw_for_cell(char const* operation, std::string const& subject, job_failure failure,
                    std::size_t columns, type result) {
  throw_result_error(operation,
                     subject + " in row " + std::to_string(failure.index / columns) + ", column " +
                         std::to_string(failure.index % columns),
                     failure.code, result, failure.index);
}

}  // namespace crossfoot::detail
