// The jobs that turn exact sums of products into results.
//
// A tile is finished in two passes. The first works in registers and settles nearly every cell. It
// lists the others as open, and the second works those out with integers of any length. A `Finish`
// has a `tile` and these, for a cell of it:
//
//   bool is_ever_quick()   false if the first pass would leave every cell open
//   bool quickly(cell)     whether it has written the result
//   errc exactly(cell)
#pragma once

#include "product/tile_ref.hpp"

namespace crossfoot::detail {

inline constexpr int product_unit = 2 * ieee<double>::unit;

/// Indexes of a tile, in any order.
struct open_cells {
  std::uint32_t* indexes = nullptr;
  std::uint32_t* count = nullptr;
};

/// For each index of a tile.
template <class Finish>
struct finish_quickly {
  Finish finish;
  open_cells open;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    tile_ref::cell const cell = finish.tile.at(index);
    if (!finish.tile.has(cell) || finish.quickly(cell)) return;
    open.indexes[fetch_add(open.count, 1)] = static_cast<std::uint32_t>(index);
  }
};

/// For each of `indexes`, or with none for each index of a tile.
template <class Finish>
struct finish_exactly {
  Finish finish;
  std::uint32_t const* indexes;
  std::uint64_t* failure;  ///< A packed `job_failure`, whose cells count row by row.

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    tile_ref::cell const cell = finish.tile.at(indexes != nullptr ? indexes[index] : index);
    if (!finish.tile.has(cell)) return;
    if (errc const code = finish.exactly(cell); code != errc::none)
      raise_to(failure, job_failure{finish.tile.row_of(cell), code}.pack());
  }
};

/// Runs both passes on one tile after another.
class tile_finisher {
 public:
  explicit tile_finisher(backend& on) : on_{on}, failure_{on.make_filled<std::uint64_t>(1)} {}

  template <class Finish>
  void operator()(Finish const& finish) {
    std::size_t count = finish.tile.size();
    open_cells open;
    if (finish.is_ever_quick()) {
      if (count > room_) list_ = on_.make<std::uint32_t>((room_ = count) + 1);
      open = {list_.get() + 1, list_.get()};
      on_.fill(open.count, 0, sizeof *open.count);
      on_.run(finish_quickly<Finish>{finish, open}, count);
      count = on_.fetch(open.count);
    }
    on_.run(finish_exactly<Finish>{finish, open.indexes, failure_.get()}, count);
  }

  /// The first cell that failed. Waits.
  [[nodiscard]] std::optional<job_failure> failure() const {
    return job_failure::unpack(on_.fetch(failure_.get()));
  }

 private:
  backend& on_;
  buffer_of<std::uint64_t> failure_;
  buffer_of<std::uint32_t> list_;
  std::size_t room_ = 0;
};

/// The `Finish` of `matmul`.
struct product_cells {
  tile_ref tile;
  output_ref out;

  [[nodiscard]] static bool is_ever_quick() noexcept { return true; }

  CROSSFOOT_INLINE bool quickly(tile_ref::cell const& cell) const noexcept {
    wide<5> const sum = tile.inside(cell);
    std::size_t const row = tile.row_of(cell);
    if (out.floating)
      return tile.bound(cell, sum, 1).store(out, row, product_unit, is_negative(sum));
    return !tile.has_large(cell) &&
           out.store_exact(row, magnitude(sum), is_negative(sum)) == errc::none;
  }

  CROSSFOOT_INLINE errc exactly(tile_ref::cell const& cell) const noexcept {
    product_total total;
    tile.add_outliers(cell, tile.inside(cell), total);
    return out.store_total(tile.row_of(cell), total, product_unit);
  }
};

/// For each sum of a table. The results lie `stride` rows apart.
struct finish_line_products {
  digit_table sums;
  output_ref out;
  std::size_t stride;

  CROSSFOOT_HOST_DEVICE errc operator()(std::size_t line) const noexcept {
    product_total total;
    sums.read(line, total);
    return out.store_total(line * stride, total, product_unit);
  }
};

}  // namespace crossfoot::detail
