// What an executor refuses: memory that it cannot read, and a GPU that it cannot use.
#include <crossfoot/algorithm/elementwise.hpp>
#include <crossfoot/algorithm/group_by.hpp>
#include <crossfoot/algorithm/scan.hpp>
#include <crossfoot/algorithm/segments.hpp>
#include <crossfoot/algorithm/summarize.hpp>

#include "core/backend.hpp"
#include "support/backends.hpp"

#include <sys/mman.h>

namespace crossfoot::test {
namespace {

/// `memory` has room for four int64, and the host cannot read it.
void expect_refused_by_cpu(void* memory) {
  cpu const on;
  std::vector<std::int64_t> good{0, 1, 2, 3};
  column_view const bad{memory, good.size(), type::int64()};
  column_view const bad_nulls{good, static_cast<std::uint8_t const*>(memory)};
  type const money = type::decimal128(2);
  std::vector<std::function<void()>> const calls{
      [&] { std::ignore = sum(on, bad); },
      [&] { std::ignore = sum(on, bad_nulls); },
      [&] {
        std::ignore = summarize(on, {{bad, stat::max}});
      },
      [&] {
        std::ignore = group_by(on, {bad}, {{good, stat::sum}});
      },
      [&] {
        std::ignore = group_by(on, {good, 4}, {{bad, stat::sum}});
      },
      [&] { std::ignore = broadcast(on, bad, good); },
      [&] { std::ignore = segmented_sum(on, good, bad); },
      [&] { std::ignore = rescale(on, bad, money, rounding::exact); },
      [&] {
        std::ignore = parse(on, {good, static_cast<char const*>(memory), 3}, money);
      },
      [&] { inclusive_scan(on, bad, good); },
      [&] {
        inclusive_scan(on, good, {memory, good.size(), type::int64()});
      }};
  for (std::size_t i = 0; i < calls.size(); ++i)
    EXPECT_TRUE(fails_with(errc::bad_argument, "may lie in device memory", calls[i])) << i;
}

// To the host, device memory is such a page.
TEST(Cpu, RefusesMemoryThatItCannotRead) {
  void* const page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(page, MAP_FAILED);
  expect_refused_by_cpu(page);
  munmap(page, 4096);
}

class Executors : public GpuTest {};

TEST_F(Executors, ACpuRefusesDeviceMemory) {
  column const resident = to_double(the_gpu(), std::vector{1, 2, 3, 4});
  expect_refused_by_cpu(const_cast<void*>(resident.view().data()));
}

// Each copy reuses pinned buffers that the one before may still be draining.
TEST_F(Executors, LargeCopiesKeepTheirOrderAndLetGoOfTheirSource) {
  detail::backend& on = *detail::backend_of(the_gpu());
  constexpr std::size_t rows = 10'000'003, kept = 3'000'001;
  auto const resident = on.make<std::uint64_t>(rows);
  std::vector<std::uint64_t> values(rows);
  std::iota(values.begin(), values.end(), 0);
  on.copy_in(resident.get(), values.data(), rows * sizeof values[0]);
  on.copy_in(resident.get() + kept, values.data(), (rows - kept) * sizeof values[0]);
  std::ranges::fill(values, 0);
  on.copy_out(values.data(), resident.get(), rows * sizeof values[0]);
  for (std::size_t row = 0; row < rows; ++row)
    ASSERT_EQ(values[row], row < kept ? row : row - kept);
}

/// Exits with 0 if `available` tells whether a GPU can be used.
[[noreturn]] void exit_if_available_is_right() {
  auto const add = [] { std::ignore = sum(gpu{}, std::vector{1.0}); };
  bool const right =
      gpu::available() ? !error_of(add) : fails_with(errc::device, "CMAKE_CUDA_ARCHITECTURES", add);
  std::_Exit(right ? 0 : 1);
}

// With this variable the driver ignores machine code. A build without PTX is then one for another
// GPU.
TEST(Gpu, IsNotAvailableIfThereAreNoKernelsForIt) {
  char const* const variable = "CUDA_FORCE_PTX_JIT";
  // The child process runs this test again from the top, with the variable set.
  if (std::getenv(variable) == nullptr && !gpu::available()) return lacks("no GPU");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv(variable, "1", 1);
  EXPECT_EXIT(exit_if_available_is_right(), testing::ExitedWithCode(0), "");
  unsetenv(variable);
}

}  // namespace
}  // namespace crossfoot::test
