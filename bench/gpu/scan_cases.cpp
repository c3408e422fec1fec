#include "suite.hpp"

namespace crossfoot::bench {
namespace {

template <class T>
void compare_scan(suite& cases, array<T> const& stored, bool by_key) {
  type const of = sizeof(T) == 16 ? type::decimal128(2) : type::float64();
  auto const keys = run_keys(by_key ? cases.rows : 1, 1000);
  auto const totals = array<T>::on_device(cases.rows);
  column_view const values{stored.data(), cases.rows, of};
  auto const scan = [&](executor const& on, column_view const& runs, column_view const& rows,
                        void const* out) {
    output_view const output{const_cast<void*>(out), cases.rows, of};
    by_key ? inclusive_scan_by_key(on, {runs}, rows, output) : inclusive_scan(on, rows, output);
  };
  auto const ours = [&] { scan(cases.device, keys, values, totals.data()); };
  std::string const name =
      std::string{by_key ? "CUB InclusiveSumByKey of " : "CUB InclusiveSum of "} +
      (sizeof(T) == 16 ? "__int128" : "double");
  cases.compare(ours, name,
                by_key ? cub_scan_by_key(keys, stored, totals) : cub_scan(stored, totals));

  ours();
  column_view const in_place = cases.on_host(values);
  scan(cases.host, cases.on_host(keys), in_place, in_place.data());
  cases.verify(column_view{totals.data(), cases.rows, of}, in_place);
}

}  // namespace

void add_scans(suite& cases) {
  cases.add("scan_decimal128", [&] { compare_scan(cases, amounts<int128>(cases.rows), false); });
  cases.add("scan_double", [&] { compare_scan(cases, floats<double>(cases.rows, 30), false); });
  cases.add("scan_double_full_range",
            [&] { compare_scan(cases, floats<double>(cases.rows, 2000), false); });
  cases.add("scan_by_key_decimal128",
            [&] { compare_scan(cases, amounts<int128>(cases.rows), true); });
  cases.add("scan_by_key_double",
            [&] { compare_scan(cases, floats<double>(cases.rows, 30), true); });
}

}  // namespace crossfoot::bench
