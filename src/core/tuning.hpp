// Every threshold by which the compiled library chooses how to work. None can change a bit of a
// result. The GPU's were set on an H100; docs/performance.md has the cases that are named here.
//
// A kernel's shape (threads, rows for each thread) stands above the kernel, whose code depends on
// it. The header-only kernels cannot include this file, and name their thresholds in place.
#pragma once

#include <crossfoot/device/detail/launch_limits.hpp>

#include <cstdint>

namespace crossfoot::detail {

enum class group_strategy : std::uint8_t {
  automatic,
  local,       ///< A table for each thread or block, merged at the end.
  cached,      ///< One table. A GPU keeps the groups that a block meets first in shared memory.
  partitioned  ///< One table, and a pass over the rows for each range of groups.
};

/// Lets tests force each choice on small inputs. Zero leaves a choice to the values below. On the
/// CPU, `blocks` is the number of parts that rows are split into.
struct tuning : launch_limits {
  std::size_t batch_rows = 0;
  std::size_t samples = 0;    ///< The rows of a batch from which a choice is made.
  std::size_t line_rows = 0;  ///< The rows in a chunk of a matrix's line, up to 2048.
  unsigned line_lanes = 0;    ///< The threads of a GPU that share such a chunk: 1, 2, ..., 32.
  bool collide = false;       ///< Hashes keys badly.
  group_strategy strategy = group_strategy::automatic;
  std::size_t chunk_rows = 0;  ///< The size of each piece of a selection or of rolling windows.
  std::size_t tile_bytes = 0;  ///< Of a matrix product, which then has tiles whatever its shape.
  int window_bits = 0;         ///< Of the lines of a matrix product, up to 127.

  [[nodiscard]] std::size_t chunk_rows_or(std::size_t usual) const noexcept {
    return chunk_rows != 0 ? chunk_rows : usual;
  }

  [[nodiscard]] std::size_t samples_or(std::size_t usual) const noexcept {
    return samples != 0 ? samples : usual;
  }
};

namespace tune {

// Host threads. Waking one takes some microseconds, so each gets at least this much work.

inline constexpr std::size_t thread_rows = 4096;          ///< Of a job, a scan or a hash lookup.
inline constexpr std::size_t thread_vector_rows = 16384;  ///< Of a loop that runs in vector lanes.
inline constexpr std::size_t thread_bytes = 256 << 10;    ///< Of a copy.
/// Of a stream, for which a thread needs a state of its own that must then be merged.
inline constexpr std::size_t thread_stream_rows = 1 << 15;

// Host caches.

/// So many rows stay in a core's L2 from one pass over them to the next.
inline constexpr std::size_t cached_rows = 1 << 13;
/// A table with more entries than this leaves L2, so its entries are prefetched.
inline constexpr std::size_t cached_entries = 1 << 16;
/// How many rows ahead a loop prefetches, which is enough to hide a miss to memory.
inline constexpr std::size_t prefetch_rows = 32;

// Copies between the host and a GPU (`sum_double_from_host`).

/// Host columns reach a GPU in batches of at most this size, which bounds its memory.
inline constexpr std::size_t staged_batch_bytes = 256 << 20;
/// The same bound for text, and for totals on their way back.
inline constexpr std::size_t staged_text_rows = 1 << 22, staged_output_rows = 1 << 24;
/// From this size on, copying through our pinned buffers beats the driver's pageable copy.
inline constexpr std::size_t pinned_copy_bytes = 2 << 20;
/// More threads than this do not copy faster than the bus.
inline constexpr int copy_threads = 16;

// Samples. They are drawn at an odd stride, which is less likely to meet a pattern in the rows.

/// The rows that set the window of a float sum, and the range of a bitmap of keys.
inline constexpr std::size_t group_samples = 8192, key_samples = 4096;
/// A host thread takes as long to sample a row as to add it, so it samples one in this many.
inline constexpr std::size_t host_rows_per_sample = 32;
/// A sample misses the rare floats just beyond its own, and a miss widens the table. So a
/// window reaches this many binades lower, and half as many higher.
inline constexpr int window_margin = 16;

// Keys.

/// A hash table starts this small, so that it stays in cache while there are few keys.
inline constexpr std::size_t first_slots = 1 << 13;
/// On a GPU an empty table costs little beside the rows, and saves rounds of growing. It starts
/// with a slot for so many rows, up to the first limit for few keys and otherwise the second.
inline constexpr std::size_t gpu_rows_per_slot = 128, gpu_few_slots = 1 << 17, gpu_slots = 1 << 21;
/// Up to so many keys count as few: their slots stay in a GPU's L1.
inline constexpr std::size_t few_keys = 4096;
/// While a host's table is small enough to stay in cache, it has so many slots for each key. Few
/// searches then go past their first slot, which the processor cannot predict.
inline constexpr std::size_t sparse_slots_per_key = 4;
/// Host threads sort strings in buckets of this many, which fit L2, and in at most so many buckets.
inline constexpr std::size_t sort_bucket_keys = 2048, sort_buckets = 2048;
/// The rows that are looked up before the table first gets a chance to grow.
inline constexpr std::size_t first_stretch_rows = 1 << 15;
/// Keys are close, and are numbered with no hashing, if they span at most this many values for each
/// row (`close_1000000` beside `hash_1000000`; from Python, `group_decimal128_100`).
inline constexpr std::size_t close_span_per_row = 4;
/// A direct index takes 4 bytes for each value in the span. It may always have the first number of
/// entries, and otherwise the second for each key, which is as much memory as a hash table takes.
inline constexpr std::size_t direct_entries = 1 << 21, direct_entries_per_key = 8;

// Groups.

/// With more groups than this, a GPU's shared memory cannot hold every digit of every group, and
/// the sizes of fixed-point terms are worth sampling.
inline constexpr std::size_t gpu_cached_groups = 1024;
/// The share of L2 that group totals may fill. The rows pass through it too, and each of its halves
/// holds copies from the other (`group_dense_decimal128_16m`).
inline constexpr std::size_t l2_percent_for_groups = 55;
/// More passes over the ids than this cost more than the misses that they save.
inline constexpr std::size_t max_group_passes = 8;
/// A minimum or maximum first scans one row in this many, for a bound on each group. That pays from
/// so many rows for each group, once the rows outweigh two more launches (`dense_1000_max`).
inline constexpr std::size_t bound_fraction = 32, bound_group_rows = 256, bound_rows = 1 << 19;

// Scans on a GPU.

/// A tile prefetches the rows that lie L2's size over this ahead of it. Further ahead, they are
/// pushed out before they are read (`scan_decimal128`).
inline constexpr std::size_t scan_prefetch_fraction = 9;

// Quantiles and tail means.

/// A GPU block clears and hands in 8,192 counts in each pass, so it gets at least so many rows. A
/// shorter series has one block, and 256 counts.
inline constexpr std::size_t select_block_rows = 1 << 15;
/// So many results are sought at once, which bounds the memory for the sums of their tails.
inline constexpr std::size_t select_searches = 1 << 18;

// Lines of a matrix.

/// The rows of a chunk. On a GPU they are for each lane, and make several waves of blocks out of a
/// large matrix (`column_sums_double`); a line or group of up to twice as many is left whole.
inline constexpr std::size_t host_chunk_rows = 1024, gpu_chunk_rows = 512;
/// A GPU doubles the lanes of a task until a warp reads so many adjacent bytes and the call has so
/// many threads, but only while each lane has more than so many rows (`row_sums_float`).
inline constexpr std::size_t lane_bytes = 64, line_threads = 1 << 16, lane_rows = 16;
/// The host's vector lanes lie across lines if there are at least so many, and along a line with
/// close cells from so many rows on.
inline constexpr std::size_t vector_lines = 8, vector_line_rows = 24;
/// A host thread claims tasks of about so many cells at a time.
inline constexpr std::size_t claimed_cells = 1 << 16;
/// One column of keys that spans at most so many values needs no hash table to sort the rows
/// (`group_vectors_double` beside `group_vectors_double_sparse`).
inline constexpr std::size_t own_id_span = 1 << 16;
/// The lines whose tables are kept at once. Each takes up to 832 bytes.
inline constexpr std::size_t host_batch_lines = 1 << 14, gpu_batch_lines = 1 << 17;
/// From so many lines on, it pays to wait for a GPU and learn which digits its tables use.
inline constexpr std::size_t narrowed_slots = 1 << 14;

// Matrix products.

/// Up to so many vectors are multiplied value by value, which costs less than converting the other
/// matrix to remainders.
inline constexpr std::size_t vector_products = 2;
/// The memory of a tile. On a GPU it holds a whole product of 8192 by 8192 by 8192 doubles.
inline constexpr std::size_t host_tile_bytes = 512 << 20, gpu_tile_bytes = std::size_t{5} << 30;
/// Windows are so wide that one segment in this many has an outlier. Wider ones cost more in moduli
/// than they save in outliers. A fixed-point outlier is large, and slows every cell of its line,
/// which on a GPU soon costs more than a modulus.
inline constexpr std::size_t outlier_rarity = 16, gpu_large_rarity = 4096;
/// The segments from which that width is found.
inline constexpr std::size_t width_samples = 1 << 14;
/// A BLAS loses speed on a strip of fewer lines, and a GPU waits after each strip (`cov_double`).
inline constexpr std::size_t host_strip_lines = 256, gpu_strip_lines = 1024;

// Rolling windows.

/// The rows that set the range of floats which narrow moments hold.
inline constexpr std::size_t rolling_samples = 512;
/// A warp adds up the window before its rows, and then walks them. So it gets as many as leave work
/// for this number of warps, within these bounds (`rolling_sum_double`).
inline constexpr std::size_t rolling_warps = 1 << 14, rolling_min_rows = 1024,
                             rolling_max_rows = 1 << 14;
/// In a longer window, the rows that leave are no longer in a GPU's cache
/// (`rolling_sum_double_long`).
inline constexpr std::size_t rolling_cached_rows = 1024;
/// An outlier sends whole chunks to the exact walk, where one thread takes each. They have about
/// half a window of rows, within these bounds (`rolling_sum_double_outlier`).
inline constexpr std::size_t rolling_exact_min_rows = 32, rolling_exact_max_rows = 256;
/// That walk adds up the rows of a shorter window than so many chunks. It finishes a chunk in about
/// the same time, and totals would take a pass over all rows.
inline constexpr std::size_t rolling_exact_totals = 16;

// Tables.

/// Rows are converted in slices of at most this many, which bounds the memory for ids and amounts.
inline constexpr std::size_t slice_rows = 1 << 18;
/// The same for rows that lie on a device, where each slice costs several waits.
inline constexpr std::size_t device_slice_rows = 1 << 27;
/// Each entry of a dictionary is looked up once if there are at most so many for each row of a
/// slice. Otherwise the rows are looked up.
inline constexpr std::size_t entries_per_row = 8;
/// A stream is read in rounds. Threads wait for each other after each, which is dear on a busy
/// machine, but a round holds all its batches in memory. It ends at either limit.
inline constexpr std::size_t round_batches = 1024, round_cells_per_thread = 1 << 22;

}  // namespace tune
}  // namespace crossfoot::detail
