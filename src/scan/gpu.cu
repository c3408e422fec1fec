// Scans of fixed-point values and integers on the device: one pass, in 192 bits, which hold any sum
// of them.
#include "runtime/gpu_run.cuh"
#include "scan/tile.cuh"

namespace crossfoot::detail {
namespace {

using integer_total = run_total<wide<3>>;
using integer_chain = tile_chain<wide<3>>;

template <class Storage>
using integer_tile = scan_tile<Storage, int128>;

/// The total of a thread's rows. Clears `valid` if one of them is invalid.
template <class Storage>
__device__ __forceinline__ integer_total total_rows(scan_pass const& pass,
                                                    integer_tile<Storage> const& tile,
                                                    scan_counts& counts, bool& valid) noexcept {
  valid_range<Storage> const range{static_cast<unsigned_t<Storage>>(pass.values.range.bias),
                                   static_cast<unsigned_t<Storage>>(pass.values.range.span)};
  integer_total total{{}, tile.has_head() ? integer_total::has_head : 0};
  unsigned const first = tile.last_head();
  tile.template walk<false>([&](unsigned item, Storage value, int128&) {
    valid &= range.holds(value);
    if (item >= first) total.sum = total.sum + sign_extend<3>(to_wide(value));
  });
  if (valid) return total;
#pragma unroll 1
  for (unsigned item = first; item < tile.items; ++item) {
    if (range.holds(tile.value(item))) continue;
    total.sum = total.sum - sign_extend<3>(to_wide(tile.value(item)));
    total.flags |= only(special::undefined);
    counts.add(pass, special::undefined);
  }
  return total;
}

/// Writes a warp's rows, all valid, to an output of up to 16 bytes. `sum` is the total before this
/// thread's. A `Plain` walk is inclusive and meets no head.
template <bool Plain, class Storage>
__device__ __forceinline__ void write_totals(scan_pass const& pass,
                                             integer_tile<Storage> const& tile,
                                             wide<3> sum) noexcept {
  auto const lowest = static_cast<uint128>(to_int128(pass.out.limit_for(true)));
  valid_range<int128> const fitting{lowest,
                                    lowest + static_cast<uint128>(to_int128(pass.out.limit))};
  auto const invalid = static_cast<int128>(~uint128{0} << (8 * pass.out.width - 1));
  unsigned unfit = 0;
  tile.template walk<true>([&](unsigned item, Storage value, int128& slot) {
    if (!Plain && tile.is_head(item)) sum = {};
    wide<3> shown = sum;
    sum = sum + sign_extend<3>(to_wide(value));
    if (Plain || !pass.exclusive) shown = sum;
    bool const fits = fits_signed<2>(shown) && fitting.holds(to_int128(shown));
    slot = fits ? to_int128(shown) : invalid;
    if (!fits) unfit |= 1U << item;
  });
  for (; unfit != 0; unfit &= unfit - 1) {
    std::size_t const row = tile.own_rows().first + __ffs(unfit) - 1;
    if (row < tile.own_rows().last) raise_to(pass.failure, pass.failure_at(row, errc::overflow));
  }
}

/// Writes any rows of one thread, straight from the input to the output.
__device__ __noinline__ void write_any_rows(scan_pass const& pass, row_range rows,
                                            integer_total before) noexcept {
  running_sum<int128> sum{{}};
  sum.value = before.sum;
  sum.kind = combined(before.met());
  write_rows(pass, rows, sum);
}

/// One thread runs this.
__global__ void open_integers(sum_state<int128> const* state, integer_chain chain) {
  chain.pass_on(0, {running_sum<int128>{*state}.value, static_cast<unsigned>(state->met())});
}

/// Any launch of up to `scan_warps` whole warps works, with the shared memory of a `scan_tile`.
template <class Storage>
__global__ void __launch_bounds__(scan_threads, 3)
    integer_scan_kernel(__grid_constant__ scan_pass const pass, tile_queue queue,
                        integer_chain chain) {
  auto& state = *static_cast<sum_state<int128>*>(pass.state);
  scan_counts counts;
  while (std::size_t const index = queue.take(pass)) {
    // Load the tile into shared memory.
    integer_tile<Storage> tile{pass, index};
    counts.add_rows(tile.load());

    // Total the rows of each thread, scan those totals, and look back for the total before the
    // tile. The last tile leaves the state.
    bool valid = true;
    auto const [before, own, through] = chain.scan(index, total_rows(pass, tile, counts, valid),
                                                   [](integer_total const&) { return true; });
    if (index == queue.tiles && threadIdx.x == 0) {
      for (std::uint64_t& word : state.words) word = 0;
      state.add_wide_at(sign_extend<4>(through.sum), 0);
      counts.leave(pass, through.met(), state.counts);
    }

    // Walk the rows again from the total before them, and write the results.
    if (pass.out.width > 16 || __any_sync(all_lanes, !valid || before.met() != 0)) {
      write_any_rows(pass, tile.own_rows(), before);
      continue;
    }
    pass.exclusive || __any_sync(all_lanes, tile.has_head())
        ? write_totals<false>(pass, tile, before.sum)
        : write_totals<true>(pass, tile, before.sum);
    pass.out.width == 16  ? tile.template store<wide<2>>()
    : pass.out.width == 8 ? tile.template store<std::uint64_t>()
                          : tile.template store<std::uint32_t>();
  }
  counts.finish(state.counts);
}

template <class Storage>
void scan_integers(gpu_backend& on, scan_pass const& pass) {
  launcher const& device = on.device();
  unsigned const threads = device.threads(scan_threads, tile_bytes_per_thread);
  tile_queue queue{device, pass, threads * integer_tile<Storage>::items};
  std::size_t const chain_words = (queue.tiles + 1) * integer_chain::word_count;
  auto const zeros = on.make_filled<std::uint64_t>(chain_words + 1);
  integer_chain const chain{zeros.get()};
  queue.taken = reinterpret_cast<unsigned long long*>(zeros.get() + chain_words);

  auto* const kernel = integer_scan_kernel<Storage>;
  device.launch(open_integers, {1, 1, 0}, static_cast<sum_state<int128>*>(pass.state), chain);
  device.launch(kernel,
                device.fill_device(kernel, queue.tiles, threads, threads * tile_bytes_per_thread),
                pass, queue, chain);
}

}  // namespace

void scan_column(gpu_backend& on, scan_pass const& pass) {
  auto const scope = on.enter();
  if (pass.values.floating) return scan_floats(on, pass);
  (pass.values.width == 16  ? scan_integers<int128>
   : pass.values.width == 8 ? scan_integers<std::int64_t>
                            : scan_integers<std::int32_t>)(on, pass);
}

template struct gpu_job<scatter_rows>;

}  // namespace crossfoot::detail
