// Scans of floats on the device: one pass, whatever the values.
//
// Rows add in a `bounded_sum`, whose bounds nearly always settle how the exact total rounds. Beside
// that, each tile records its exact total. A tile with a row that the bounds leave open adds up the
// records before it, and walks its rows again exactly. No other tile pays for that.
#include <crossfoot/device/detail/float_digits.cuh>

#include "scan/bounded_sum.cuh"
#include "scan/exact_tile.cuh"

#include <cassert>

namespace crossfoot::detail {
namespace {

using float_total = run_total<bounded_sum>;

/// One tile in so many looks back for its exact total with no need of it, which bounds the way back
/// for the others.
constexpr std::size_t linked_tile_spacing = 128;

template <binary_float Float>
struct float_chains {
  tile_chain<bounded_sum> bounded;
  digit_chain<Float> exact;
};

template <binary_float Float, binary_float Result>
using float_tile =
    scan_tile<Float, typename ieee<std::conditional_t<sizeof(Float) == 8, Float, Result>>::bits>;

template <binary_float Float>
__device__ __forceinline__ bool is_special(Float x) noexcept {
  return exponent_word(x) >= special_word<Float>;
}

/// Whether a total can serve the tiles after it. Behind a special value its sum does not matter.
__device__ __forceinline__ bool is_usable(float_total const& total) noexcept {
  return total.met() != 0 || total.sum.is_tight();
}

/// The total of a thread's rows. Sets `has_special` if any of them may be special.
template <binary_float Float, class Slot>
__device__ __forceinline__ float_total total_rows(scan_pass const& pass,
                                                  scan_tile<Float, Slot> const& tile,
                                                  scan_counts& counts, bool& has_special) noexcept {
  float_total total{{}, tile.has_head() ? float_total::has_head : 0};
  unsigned const first = tile.last_head();
  if (__any_sync(all_lanes, tile.has_head())) {
    tile.template walk<false>([&](unsigned item, Float value, Slot&) {
      has_special |= is_special(value);
      total.sum.add(as_double(item >= first ? value : 0));
    });
  } else {
    tile.template walk<false>(
        [&](unsigned, Float value, Slot&) { total.sum.add(as_double(value)); });
    has_special = is_special(total.sum.lead);
  }
  if (!has_special) return total;

  total.sum = {};
#pragma unroll 2
  for (unsigned item = first; item < tile.items; ++item) {
    special const kind = split_float(tile.value(item)).kind;
    total.sum.add(kind == special::none ? as_double(tile.value(item)) : 0);
    total.flags |= only(kind);
    counts.add(pass, kind);
  }
  return total;
}

/// Gives each of a thread's rows the value of the row before it, so that an inclusive walk gives
/// the results of an exclusive one.
template <binary_float Float, class Slot>
__device__ __forceinline__ void delay_rows(scan_tile<Float, Slot> const& tile) noexcept {
  Slot previous = 0;
  tile.template walk<true>([&](unsigned item, Float value, Slot& slot) {
    slot = tile.is_head(item) ? 0 : previous;
    previous = to_bits(value);
  });
}

/// What a warp's walk has to look out for. Each includes those before it.
enum class walk_kind : std::uint8_t { plain, heads, specials };

/// Puts the total through each of a thread's rows in its slot. Returns false if the bounds left any
/// of them open.
template <binary_float Result, walk_kind Kind, binary_float Float, class Slot>
__device__ __forceinline__ bool round_rows(scan_tile<Float, Slot> const& tile,
                                           float_total const& before) noexcept {
  bounded_sum sum = before.sum;
  special_set met = before.met();
  auto spoiled = special_float<Result>(combined(met));  // The result, unless `met` is empty.
  bool settled = true;
  tile.template walk<true>([&](unsigned item, Float value, Slot& slot) {
    if (Kind != walk_kind::plain && tile.is_head(item)) {
      sum = {};
      met = 0;
    }
    sum.add(as_double(value));
    if (Kind == walk_kind::specials && is_special(value)) {
      met |= only(split_float(value).kind);
      spoiled = special_float<Result>(combined(met));
    }
    Result result;
    bool const finite = Kind != walk_kind::specials || met == 0;
    settled &= sum.round_to(result) | !finite;
    slot = to_bits(finite ? result : spoiled);
  });
  return settled;
}

/// One block of any size runs this.
template <binary_float Float>
__global__ void open_floats(sum_state<Float> const* state, float_chains<Float> chains) {
  __shared__ std::uint64_t words[sizeof *state / sizeof(std::uint64_t)];
  for (unsigned i = threadIdx.x; i < sizeof words / sizeof words[0]; i += blockDim.x)
    words[i] = reinterpret_cast<std::uint64_t const*>(state)[i];
  __syncthreads();
  auto const& opening = *reinterpret_cast<sum_state<Float> const*>(words);
  for (unsigned digit = threadIdx.x; digit < chains.exact.digit_count; digit += blockDim.x)
    chains.exact.publish(0, digit, chains.exact.digit_of(opening, digit), true);
  if (threadIdx.x != 0) return;
  chains.bounded.pass_on(0,
                         {bounded_sum::of<Float>(opening), static_cast<unsigned>(opening.met())});
}

/// Any launch of up to `scan_warps` whole warps works, with the shared memory of a `scan_tile` and
/// an `exact_space`.
template <binary_float Float, binary_float Result>
__global__ void __launch_bounds__(scan_threads, 3)
    float_scan_kernel(__grid_constant__ scan_pass const pass, tile_queue queue,
                      float_chains<Float> chains) {
  auto& state = *static_cast<sum_state<Float>*>(pass.state);
  digit_chain<Float> const exact = chains.exact;
  scan_counts counts;
  while (std::size_t const index = queue.take(pass)) {
    // Load the tile into shared memory.
    float_tile<Float, Result> tile{pass, index};
    counts.add_rows(tile.load());

    // Total the rows of each thread, scan those totals, and look back for the total before the
    // tile.
    bool has_special = false;
    auto const [before, own, through] =
        chains.bounded.scan(index, total_rows(pass, tile, counts, has_special), is_usable);
    bool const passed_on = is_usable(through);

    // Record the tile's exact total. Unless its rows span over 100 bits, that is at hand.
    if (own.sum.is_exact()) {
      for (unsigned digit = threadIdx.x; digit < exact.digit_count; digit += blockDim.x) {
        exact.publish(index, digit,
                      exact.digit_of(own.sum.lead, digit) + exact.digit_of(own.sum.lower, digit),
                      own.headed());
      }
    } else {
      publish_exactly(tile, index, exact);
    }

    // Walk the rows again from the total before them, and round each total.
    if (pass.exclusive) delay_rows(tile);
    bool const settled = __any_sync(all_lanes, has_special || before.met() != 0)
                             ? round_rows<Result, walk_kind::specials>(tile, before)
                         : __any_sync(all_lanes, tile.has_head())
                             ? round_rows<Result, walk_kind::heads>(tile, before)
                             : round_rows<Result, walk_kind::plain>(tile, before);
    bool const all_settled = __syncthreads_and(settled) != 0;

    // Look back for the exact total if it is needed: to pass on closer bounds, to leave the state,
    // or to settle a row.
    if (!passed_on || index == queue.tiles || !all_settled || index % linked_tile_spacing == 0) {
      link_exactly(index, exact);
      sum_state<Float> const& total = exact_space<Float>::get().through;
      if (threadIdx.x == 0 && !passed_on)
        chains.bounded.pass_on(index, {bounded_sum::of<Float>(total), through.flags});
      if (index == queue.tiles) {
        for (unsigned word = threadIdx.x; word < state.word_count; word += blockDim.x)
          state.words[word] = total.words[word];
        if (threadIdx.x == 0) counts.leave(pass, through.met(), state.counts);
      }
      if (!all_settled) walk_exactly(pass, tile, before.met());
    }
    tile.template store<Result>();
  }
  counts.finish(state.counts);
}

template <binary_float Float, binary_float Result>
void launch_scan(gpu_backend& on, scan_pass const& pass) {
  launcher const& device = on.device();
  // Any device has room for half of the threads, so that many share the cost of the exact space.
  constexpr std::size_t space = sizeof(exact_space<Float>);
  unsigned const threads = device.threads(
      scan_threads, tile_bytes_per_thread + divide_up(2 * space, std::size_t{scan_threads}));
  tile_queue queue{device, pass, threads * float_tile<Float, Result>::items};
  assert(queue.tiles < digit_chain<Float>::max_tiles);
  std::size_t const bounded_words = (queue.tiles + 1) * tile_chain<bounded_sum>::word_count;
  std::size_t const exact_words = (queue.tiles + 1) * digit_chain<Float>::digit_count;
  auto const zeros = on.make_filled<std::uint64_t>(bounded_words + exact_words + 1);
  float_chains<Float> const chains{{zeros.get()}, {zeros.get() + bounded_words}};
  queue.taken = reinterpret_cast<unsigned long long*>(chains.exact.words + exact_words);

  auto* const kernel = float_scan_kernel<Float, Result>;
  device.launch(open_floats<Float>, {1, 2 * warp_lanes, 0},
                static_cast<sum_state<Float>*>(pass.state), chains);
  device.launch(
      kernel,
      device.fill_device(kernel, queue.tiles, threads, threads * tile_bytes_per_thread + space),
      pass, queue, chains);
}

}  // namespace

void scan_floats(gpu_backend& on, scan_pass const& pass) {
  bool const to_double = pass.out.width == 8;
  (pass.values.width == 8
       ? (to_double ? launch_scan<double, double> : launch_scan<double, float>)
       : (to_double ? launch_scan<float, double> : launch_scan<float, float>))(on, pass);
}

}  // namespace crossfoot::detail
