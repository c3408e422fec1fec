#include "ledger/bulk/parser.hpp"

#include "ledger/bulk/dictionary.hpp"

namespace crossfoot::ledger {
namespace {

template <class T>
detail::buffer_of<T> upload(detail::backend& on, T const* values, std::size_t count = 1) {
  auto copy = on.make<T>(count);
  on.copy_in(copy.get(), values, count * sizeof(T));
  return copy;
}

/// The results of a stretch lie in one piece of memory, which is one copy.
struct result_layout {
  result_layout(bulk_plan const& plan, std::size_t lines) noexcept
      : slices{detail::divide_up(lines, plan.slice_lines)},
        coefficients_at{(slices + 1) * sizeof(line_slice)},
        codes_at{coefficients_at + plan.amount_columns * lines * sizeof(std::int64_t)},
        bytes{codes_at + plan.text_columns * lines * sizeof(std::uint32_t)} {}

  std::size_t slices;  ///< How many there are. They come first.
  std::size_t coefficients_at;
  std::size_t codes_at;
  std::size_t bytes;
};

}  // namespace

/// Resident memory that serves stretch after stretch, since each call into CUDA holds up the other
/// workers' calls.
template <class T>
class scratch {
 public:
  /// What it held is lost if it must grow.
  [[nodiscard]] T* reserve(detail::backend& on, std::size_t count) {
    if (count > count_) {
      count_ = count + count / 8;
      memory_ = on.make_filled<T>(count_);
    }
    return memory_.get();
  }

 private:
  detail::buffer_of<T> memory_;
  std::size_t count_ = 0;
};

/// What stays on the device from one stretch to the next.
struct bulk_parser::on_device {
  on_device(executor const& where, bulk_plan const& plan)
      : on{*detail::backend_of(where)},
        text{on.make_filled<char>(plan.stretch_bytes + text_spans::span_bytes)},
        uses{upload(on, plan.uses.data(), plan.uses.size())} {
    void const* const address = text.get();
    text_address = upload(on, &address);
    static label_screen const screen;
    if (plan.limits) labels = upload(on, &screen);
    for (std::size_t index = 0; index < plan.text_columns; ++index)
      dictionaries.emplace_back(where);
  }

  detail::backend& on;
  detail::buffer_of<char> text;
  detail::buffer_of<column_use> uses;
  detail::buffer_of<void const*> text_address;  ///< The list of buffers that views point into.
  detail::buffer_of<label_screen> labels;
  std::vector<cell_dictionary> dictionaries;
  scratch<std::uint32_t> counts;
  scratch<std::uint32_t> ends;
  scratch<cell_view> views;
  scratch<char> results;
};

bulk_parser::bulk_parser(bulk_device& device, bulk_plan plan, form_source forms)
    : device_{device},
      plan_{std::move(plan)},
      form_source_{std::move(forms)},
      rows_{plan_.uses.size()} {}

bulk_parser::~bulk_parser() {
  resident_.reset();
  if (space_) device_.give_back(std::move(*space_));
}

/// `step` returns whether the device is worth using for the rest of the file.
template <class Step>
bool bulk_parser::attempt(Step step) {
  try {
    has_given_up_ = !step();
  } catch (error const& cause) {
    device_.fail(cause.what());
    has_given_up_ = true;
  }
  return !has_given_up_;
}

std::span<char> bulk_parser::room() {
  if (has_given_up_ || !device_.is_ready()) return {};
  forms_ = form_source_();
  // Until the host has met an amount, the device could read none.
  if (forms_[0].limit == 1 && forms_[1].limit == 1) return {};
  std::span<char> found;
  attempt([&] {
    if (!space_) space_ = device_.take();
    if (!resident_) resident_ = std::make_unique<on_device>(space_->on, plan_);
    found = {space_->text.reserve(space_->on, plan_.stretch_bytes), plan_.stretch_bytes};
    return true;
  });
  return found;
}

bool bulk_parser::parse(std::string_view lines, char delimiter) {
  if (!attempt([&] { return run_jobs(lines, delimiter); })) return false;
  leave_last_posting_to_host();
  cut_into_pieces(lines);
  return true;
}

bool bulk_parser::run_jobs(std::string_view lines, char delimiter) {
  detail::backend& on = resident_->on;

  // Find the lines.
  on.copy_in(resident_->text.get(), lines.data(), lines.size());
  text_spans const text{resident_->text.get(), lines.size()};
  std::size_t const spans = detail::divide_up(text.size, text_spans::span_bytes);
  std::uint32_t* const counts = resident_->counts.reserve(on, spans + 1);
  on.run(count_lines{text, counts}, spans + 1);
  on.exclusive_sums(counts, spans + 1);
  lines_ = on.fetch(counts + spans);
  result_layout const layout{plan_, lines_};
  char* const results = resident_->results.reserve(on, layout.bytes);
  auto* const slices = reinterpret_cast<line_slice*>(results);
  std::uint32_t* const ends = resident_->ends.reserve(on, lines_);
  on.run(write_line_ends{text, counts, ends, static_cast<std::uint32_t>(plan_.slice_lines), slices},
         spans);

  // Parse them.
  cell_view* const views = resident_->views.reserve(on, plan_.text_columns * lines_);
  survey_limits const limits = plan_.limits.value_or(survey_limits{});
  on.run(
      parse_lines{.text = text.text,
                  .ends = ends,
                  .lines = lines_,
                  .delimiter = delimiter,
                  .columns = plan_.uses.size(),
                  .uses = resident_->uses.get(),
                  .text_columns = plan_.text_columns,
                  .forms = {forms_[0], forms_[1]},
                  .labels = resident_->labels.get(),
                  .lead = limits.lead,
                  .sparse_gaps = limits.sparse_gaps,
                  .slice_lines = plan_.slice_lines,
                  .slices = slices,
                  .coefficients = reinterpret_cast<std::int64_t*>(results + layout.coefficients_at),
                  .views = views},
      lines_);

  // Number their cells of text.
  auto* const codes = reinterpret_cast<std::uint32_t*>(results + layout.codes_at);
  for (std::size_t index = 0; index < plan_.text_columns; ++index) {
    detail::text_ref const cells{.kind = detail::text_ref::layout::views,
                                 .width = sizeof(cell_view),
                                 .index = reinterpret_cast<char*>(views + index * lines_),
                                 .buffers = resident_->text_address.get()};
    if (!resident_->dictionaries[index].encode(cells, lines_, codes + index * lines_)) return false;
  }

  char* const fetched = space_->results.reserve(space_->on, layout.bytes);
  on.copy_out(fetched, results, layout.bytes);
  slices_ = {reinterpret_cast<line_slice*>(fetched), layout.slices};
  coefficients_ = reinterpret_cast<std::int64_t const*>(fetched + layout.coefficients_at);
  codes_ = reinterpret_cast<std::uint32_t const*>(fetched + layout.codes_at);
  return true;
}

void bulk_parser::leave_last_posting_to_host() {
  for (std::size_t line = lines_; line-- > 0;) {
    line_slice& slice = slices_[line / plan_.slice_lines];
    for (std::size_t side = 0; slice.has_odd_line == 0 && side < plan_.amount_columns; ++side) {
      if (coefficients_[side * lines_ + line] == no_coefficient) continue;
      slice.has_odd_line = 1;
      return;
    }
  }
}

void bulk_parser::cut_into_pieces(std::string_view lines) {
  pieces_.clear();
  for (std::size_t index = 0; index < slices_.size(); ++index) {
    bool const is_parsed = slices_[index].has_odd_line == 0;
    auto const goes_on = [&](piece const& before) {
      return before.is_parsed == is_parsed && (is_parsed ? before.lines < plan_.batch_lines
                                                         : before.text.size() < plan_.block_bytes);
    };
    std::size_t const first_line = index * plan_.slice_lines;
    if (pieces_.empty() || !goes_on(pieces_.back()))
      pieces_.push_back({lines.substr(slices_[index].start), is_parsed, first_line, 0});
    piece& open = pieces_.back();
    std::size_t const end = index + 1 < slices_.size() ? slices_[index + 1].start : lines.size();
    open.text = {open.text.data(), lines.data() + end};
    open.lines += std::min(plan_.slice_lines, lines_ - first_line);
  }
}

grid const& bulk_parser::rows_of(piece const& parsed, line_number first_line) {
  rows_.begin(parsed.lines, first_line);
  for (std::size_t column = 0; column < plan_.uses.size(); ++column) {
    auto const [read_as, output] = plan_.uses[column];
    std::size_t const first = output * lines_ + parsed.first_line;
    if (read_as == column_use::kind::amount) {
      rows_.set_amounts(column, output, coefficients_ + first, forms_.at(output).decimals);
    } else if (read_as == column_use::kind::text) {
      rows_.set_text(column, codes_ + first, resident_->dictionaries[output].entries());
    }
  }
  return rows_;
}

}  // namespace crossfoot::ledger
