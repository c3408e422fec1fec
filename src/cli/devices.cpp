#include "cli/devices.hpp"

#include "core/interop.hpp"
#include "ledger/bulk/device.hpp"
#include "ledger/ledger.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <thread>

namespace crossfoot::cli {
namespace {

/// From this much CSV for each thread, `auto` takes the GPU. The two are level here on an H100
/// with 16 threads; docs/performance.md has the times.
constexpr std::uint64_t gpu_bytes_per_thread = 400'000'000;
/// Twice as many threads would parse nearly as fast as a GPU can be fed, at 50 GB/s.
constexpr int most_threads_for_gpu = 32;

/// From this much CSV, `--device gpu` parses on the GPU and adds on the host. With less, it parses
/// on the host and adds on the GPU. The size gives each of 16 threads one stretch.
constexpr std::uint64_t gpu_parsing_bytes = std::uint64_t{64} << 20;

/// It does not start CUDA.
bool has_gpu_driver() noexcept { return dlopen("libcuda.so.1", RTLD_LAZY) != nullptr; }

void name_choice(options const& chosen, bool uses_gpu) {
  if (!chosen.verbose) return;
  std::fprintf(stderr, "crossfoot: device: %s, threads: %d\n", uses_gpu ? "gpu" : "cpu",
               thread_count(chosen));
}

executor open_gpu() {
  try {
    return gpu{};
  } catch (error const& cause) {
    refuse_gpu(cause.what());
  }
}

std::shared_ptr<bulk_device> start_parser(bool on_gpu) {
  return std::make_shared<bulk_device>(
      [on_gpu] { return on_gpu ? executor{detail::gpu_with_own_stream()} : executor{cpu(1)}; });
}

bool is_large(options const& chosen) {
  std::uint64_t bytes = 0;
  for (std::size_t index = 0; index < chosen.files.size(); ++index) {
    bool const is_right = chosen.action == subcommand::reconcile && index == 1;
    bytes += bulk_bytes(chosen.files[index], is_right ? chosen.right : chosen.reading);
  }
  if (chosen.device == device_choice::gpu) return bytes >= gpu_parsing_bytes;
  int const threads = thread_count(chosen);
  return threads <= most_threads_for_gpu && bytes >= gpu_bytes_per_thread * threads;
}

}  // namespace

int thread_count(options const& chosen) noexcept {
  if (chosen.threads > 0) return chosen.threads;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void refuse_gpu(std::string_view cause) { fail("--device gpu: {}; use --device cpu", cause); }

// Reading a file takes far longer than adding it up, so `auto` never starts CUDA just to add.
executor choose_executor(options const& chosen) {
  bool const on_gpu = chosen.device == device_choice::gpu;
  executor on = on_gpu ? open_gpu() : executor{cpu(thread_count(chosen))};
  name_choice(chosen, on_gpu);
  return on;
}

devices choose_devices(options const& chosen) {
  // For tests: the parser's back end, whatever the size of the files.
  if (char const* const forced = std::getenv("CROSSFOOT_TEST_PARSER")) {
    auto const parser = start_parser(std::string_view{forced} == "gpu");
    parser->wait();  // Otherwise the host would finish a small file alone.
    return {choose_executor(chosen), parser};
  }
  if (chosen.device != device_choice::cpu && is_large(chosen) && has_gpu_driver()) {
    name_choice(chosen, true);
    return {cpu(thread_count(chosen)), start_parser(true)};
  }
  return {choose_executor(chosen), nullptr};
}

}  // namespace crossfoot::cli
