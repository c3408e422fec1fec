// Times every algorithm on every kind of column, and on few and many rows, to show cliffs.
#include <crossfoot/crossfoot.hpp>

#include "inputs.hpp"
#include "options.hpp"
#include "suite.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>

namespace crossfoot::bench {
namespace {

template <class Value>
using named = std::vector<std::pair<std::string, Value>>;

/// Takes the values, and memory for as many totals.
using algorithm = std::function<void(column_view const&, void*)>;

/// The least wall time of three calls.
void print_time(algorithm const& call, column_view const& values, void* totals) {
  std::chrono::duration<double, std::milli> best = std::chrono::hours{1};
  for (int run = 0; run < 3; ++run) {
    auto const start = std::chrono::steady_clock::now();
    call(values, totals);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::printf(",%.3g", best.count());
}

void print_table(named<algorithm> const& algorithms, named<column_view> const& columns,
                 options const& chosen) {
  auto const totals = array<int128>::on_device(columns.back().second.size());
  std::printf("ms");
  for (auto const& column : columns) std::printf(",%s", column.first.c_str());
  for (auto const& [name, call] : algorithms) {
    if (!chosen.wants(name)) continue;
    std::printf("\n%s", name.c_str());
    for (auto const& column : columns) print_time(call, column.second, totals.data());
    std::fflush(stdout);
  }
  std::printf("\n\n");
}

/// Holds the device memory that the views of a table point to.
class sweep {
 public:
  explicit sweep(std::size_t rows) : rows_{rows} {}

  named<column_view> kinds_of_column() {
    column_view const cents = as_decimals(keep(amounts<int128>(rows_)));
    column_view const wide = keep(rescale(on_, cents, type::decimal128(18), rounding::exact));
    column_view const doubles = keep(floats<double>(rows_, 30));
    std::uint8_t const* const nulls = keep(validity(rows_)).data();
    return {{"decimal", cents},
            {"18_decimals", wide},
            {"outlier", with_outlier(cents, int128{1} << 100)},
            {"nulls", {cents.data(), rows_, cents.type(), nulls}},
            {"unaligned", shifted(cents)},
            {"decimal64", as_decimals(keep(amounts<std::int64_t>(rows_)))},
            {"double", doubles},
            {"outlier", with_outlier(doubles, 1e-300)},
            {"nulls", {doubles.data(), rows_, doubles.type(), nulls}},
            {"unaligned", shifted(doubles)},
            {"float", keep(floats<float>(rows_, 30))}};
  }

  /// These take a column of any length up to that of the sweep.
  named<algorithm> basic_algorithms() {
    return {{"sum", [&](auto const& x, void*) { std::ignore = sum(on_, x); }},
            {"scan",
             [&](column_view const& x, void* totals) {
               type const of = x.type() == type::decimal64(2) ? type::decimal128(2) : x.type();
               inclusive_scan(on_, x, {totals, x.size(), of});
             }},
            {"dense_1000", dense(1000, stat::sum)}};
  }

  named<algorithm> all_algorithms() {
    named<algorithm> all = basic_algorithms();
    all.emplace_back("max", [&](auto const& x, void*) {
      std::ignore = summarize(on_, {{x, stat::max}});
    });
    all.emplace_back("stddev", [&](column_view const& x, void*) {
      std::ignore = summarize(on_, {{x, suited(stat::stddev(), x)}});
    });
    for (int const groups : {1, 30, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000}) {
      all.emplace_back("dense_" + std::to_string(groups), dense(groups, stat::sum));
    }
    for (int const groups : {1, 1000, 1'000'000})
      all.emplace_back("dense_" + std::to_string(groups) + "_max", dense(groups, stat::max));
    all.emplace_back("dense_1000_stddev", dense(1000, stat::stddev()));
    all.emplace_back("close_1000000", by_keys(keep(random_ids(rows_, 1'000'000))));
    all.emplace_back("close_sorted", by_keys(keep(run_keys(rows_, 256))));
    for (int const groups : {1, 1000, 30'000, 1'000'000, 3'000'000, 100'000'000}) {
      all.emplace_back("hash_" + std::to_string(groups),
                       by_keys(keep(random_keys(rows_, groups, false))));
    }
    column_view const scattered = keep(random_keys(rows_, 1'000'000, true));
    all.emplace_back("hash_skewed", by_keys(scattered));
    all.emplace_back("hash_in_runs",
                     by_keys(keep(broadcast(on_, scattered, run_keys(rows_, 128)))));
    for (int const length : {1, 8, 1000, 10'000'000}) {
      all.emplace_back("runs_of_" + std::to_string(length),
                       [this, keys = run_keys(rows_, length)](column_view const& x, void*) {
                         std::ignore = reduce_by_key(on_, {keys}, {{x, stat::sum}});
                       });
    }
    return all;
  }

 private:
  template <class Owner>
  Owner const& keep(Owner owner) {
    auto const kept = std::make_shared<Owner>(std::move(owner));
    memory_.push_back(kept);
    return *kept;
  }

  /// A copy that starts `offset` bytes past a 16-byte boundary.
  column_view shifted(column_view const& values, std::size_t offset = 8) {
    std::size_t const bytes = rows_ * values.type().size();
    char* const copy = keep(array<char>::on_device(offset + bytes)).data() + offset;
    check(cudaMemcpy(copy, values.data(), bytes, cudaMemcpyDefault));
    return {copy, rows_, values.type()};
  }

  template <class T>
  column_view with_outlier(column_view const& values, T outlier) {
    column_view const copy = shifted(values, 0);
    T* const row = static_cast<T*>(const_cast<void*>(copy.data())) + rows_ / 3;
    check(cudaMemcpy(row, &outlier, sizeof outlier, cudaMemcpyDefault));
    return copy;
  }

  /// A spread of decimals needs a scale.
  static statistic suited(statistic what, column_view const& values) {
    bool const decimal = values.type().id() >= type_id::decimal32;
    return decimal && what == stat::stddev() ? stat::stddev(2, rounding::half_even) : what;
  }

  algorithm dense(int groups, statistic what) {
    return [this, groups, what, ids = random_ids(rows_, groups)](column_view const& x, void*) {
      dense_ids const keys(column_view{ids}.slice(0, x.size()), groups);
      std::ignore = group_by(on_, keys, {{x, suited(what, x)}});
    };
  }

  algorithm by_keys(column_view const& keys) {
    return [this, keys](column_view const& x, void*) {
      std::ignore = group_by(on_, {keys}, {{x, stat::sum}});
    };
  }

  std::size_t rows_;
  gpu on_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace

void run_sweep(options const& chosen) {
  {
    sweep kinds{std::size_t{1} << chosen.log_rows};
    print_table(kinds.all_algorithms(), kinds.kinds_of_column(), chosen);
  }
  int const most = chosen.log_rows + 5;
  auto const doubles = floats<double>(std::size_t{1} << most, 30);
  named<column_view> lengths;
  for (int power = most % 3 + 9; power <= most; power += 3) {
    lengths.emplace_back("2^" + std::to_string(power),
                         column_view{doubles}.slice(0, std::size_t{1} << power));
  }
  sweep longest{doubles.size()};
  print_table(longest.basic_algorithms(), lengths, chosen);
}

}  // namespace crossfoot::bench
