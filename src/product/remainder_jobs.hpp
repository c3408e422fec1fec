// The jobs before and after the BLAS: values to remainders, and sums to remainders.
#pragma once

#include "product/moduli.hpp"
#include "product/operand_ref.hpp"

namespace crossfoot::detail {

/// A block of an operand: `lines` by `depth`, with zeros past the operand's ends.
struct operand_block {
  static constexpr std::size_t depth_multiple = 64;

  std::size_t first_line;
  std::size_t lines;
  std::size_t first_place;
  std::size_t depth;

  [[nodiscard]] CROSSFOOT_INLINE std::size_t size() const noexcept { return lines * depth; }
};

/// Writes a block once for each modulus, line after line. An index takes `run` places of a line.
template <class Remainders>
struct write_remainders {
  static constexpr std::size_t run = run_length;
  using packed = typename Remainders::run;

  operand_ref of;
  operand_block block;
  packed* planes;
  modulus_list list;

  // An operand that lies across its lines is read in one direction and written in the other. Its
  // indexes go through patches, so that both touch long stretches of memory: first 8 runs of a
  // line, then the lines of the patch, and then its further runs.
  static constexpr unsigned near_runs = 8, patch_lines = 32;

  [[nodiscard]] CROSSFOOT_INLINE unsigned runs() const noexcept {
    return static_cast<unsigned>(block.depth / run);
  }
  [[nodiscard]] CROSSFOOT_INLINE unsigned patch_runs() const noexcept {
    return lesser(runs(), 128U);
  }

  /// Fewer than 2^32.
  [[nodiscard]] std::size_t indexes() const noexcept {
    if (of.lies_along()) return block.size() / run;
    return divide_up<std::size_t>(block.lines, patch_lines) * patch_lines *
           divide_up(runs(), patch_runs()) * patch_runs();
  }

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    unsigned const together = of.lies_along() ? runs() : patch_lines * patch_runs();
    unsigned const outer = static_cast<unsigned>(index) / together,
                   inner = static_cast<unsigned>(index) - outer * together;
    unsigned own_line = outer, own_run = inner;
    if (!of.lies_along()) {
      unsigned const across = divide_up(static_cast<unsigned>(block.lines), +patch_lines);
      own_line = outer % across * patch_lines + inner / near_runs % patch_lines;
      own_run = outer / across * patch_runs() + inner / (near_runs * patch_lines) * near_runs +
                inner % near_runs;
      if (own_line >= block.lines || own_run >= runs()) return;
    }
    std::size_t const line = block.first_line + own_line;
    std::size_t const first = block.first_place + own_run * run;
    int const base = line < of.lines ? of.base(line) : 0;
    int const words = of.width / 32 + 1;  // With the sign.
    wide<2> factors[run];
    of.read_run<run>(line, first, [&](int i, bool, factor const& x) {
      factors[i] = negate_if(of.in_window(x, base).size, x.negative);
    });
    packed* const to = planes + own_line * runs() + own_run;
    if (words <= 2) return words == 1 ? write<1>(factors, to) : write<2>(factors, to);
    return words == 3 ? write<3>(factors, to) : write<4>(factors, to);
  }

 private:
  template <int Words>
  CROSSFOOT_INLINE void write(wide<2> const (&factors)[run], packed* to) const noexcept {
    for (int m = 0; m < list.count; ++m, to += block.size() / run)
      *to = Remainders::template of_factors<Words>(factors, factor_modulus{list.moduli[m]});
  }
};

/// Joins the blocks of a long sum, for each cell of a strip. The total so far waits in `carried`,
/// and after the last block it is in `sums`.
template <class Remainders>
struct carry_sums {
  typename Remainders::sum* sums;
  typename Remainders::kept* carried;
  std::size_t cells;
  bool is_first;
  bool is_last;
  modulus_list list;

  CROSSFOOT_HOST_DEVICE void operator()(std::size_t index) const noexcept {
    for (int m = 0; m < list.count; ++m, index += cells) {
      modulus const& by = list.moduli[m];
      std::uint32_t const total =
          by.reduce(Remainders::of_sum(sums[index], by) + (is_first ? 0 : carried[index]));
      if (is_last) {
        sums[index] = static_cast<typename Remainders::sum>(total);
      } else {
        carried[index] = static_cast<typename Remainders::kept>(total);
      }
    }
  }
};

}  // namespace crossfoot::detail
