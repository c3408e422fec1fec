#include "ledger/ledger.hpp"

#include "ledger/bulk/parser.hpp"
#include "ledger/io/text_stream.hpp"
#include "ledger/rules/audit.hpp"
#include "ledger/rules/postings.hpp"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <atomic>
#include <filesystem>
#include <thread>

namespace crossfoot::ledger {
namespace {

/// Each worker holds one part at a time, which bounds the memory. Parts are taken in order, so once
/// a worker stops the others, every earlier part is already in hand and will reach the audit.
class workers {
 public:
  workers(source& parts, file_context& context, audit& judge, run_state& run)
      : source_{parts},
        context_{context},
        device_{run.device.get()},
        plan_{run.device ? bulk_plan::of(context) : std::nullopt},
        audit_{judge},
        codes_{run.codes} {}

  void run(std::span<postings_sink const> sinks) {
    {
      std::vector<std::jthread> threads;
      try {
        for (auto const& sink : sinks.subspan(1)) threads.emplace_back([&] { work(sink); });
      } catch (std::system_error const&) {
        // The threads that did start give the same result.
      }
      work(sinks.front());
    }
    audit_.require_no_error();
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void work(postings_sink const& sink) noexcept {
    try {
      auto const parts = source_.make_reader(context_.columns_read);
      postings_reader rules{context_};
      std::optional<bulk_parser> bulk;
      if (plan_)
        parts->use(bulk.emplace(*device_, *plan_, [&] { return rules.money().known_forms(); }));
      while (!stopped_) {
        std::optional<part_report> report;
        auto const visit = [&](grid const& rows) { return rules.read(rows, sink, *report); };
        if (!parts->read_part(visit, report)) stopped_ = true;
        if (!report) break;
        std::lock_guard const lock{mutex_};
        if (!audit_.add(std::move(*report))) stopped_ = true;
      }
      std::lock_guard const lock{mutex_};
      codes_.merge(rules.codes());
    } catch (...) {
      stopped_ = true;
      std::lock_guard const lock{mutex_};
      if (!thrown_) thrown_ = std::current_exception();
    }
  }

  source& source_;
  file_context& context_;
  bulk_device* device_;
  std::optional<bulk_plan> plan_;  ///< Only with a device.
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;  ///< Guards what follows.
  audit& audit_;
  code_book& codes_;
  std::exception_ptr thrown_;
};

void read_held(held_rows held, file_context& context, postings_sink const& sink, audit& judge,
               code_book& codes) {
  auto const read = [&](std::span<std::vector<text_grid::row>> batches, held_as kind) {
    if (batches.empty() || batches.front().empty()) return;
    postings_reader rules{context};
    for (std::vector<text_grid::row>& rows : batches) {
      part_report report{0};
      rules.read_held(text_grid{std::move(rows)}, kind, sink, report);
      judge.add_held(std::move(report), kind != held_as::opening);
    }
    codes.merge(rules.codes());
  };
  read({&held.postings, 1}, held_as::posting);
  read({&held.lone_openings, 1}, held_as::lone_opening);
  if (context.reading.with_openings) read(held.openings, held_as::opening);
}

/// A summary such as `Amount,3.75` passes for the header, and the fault then shows in a later line.
std::optional<finding> doubt_about_header(description const& about) {
  std::vector<std::string> const& names = about.layout.names;
  auto const number = std::ranges::find_if(names, is_amount);
  if (about.schema || number == names.end() || is_amount(names[about.layout.amount])) return {};
  return finding{fmt::format("if the line with {} and {} is a summary above the header,",
                             in_quotes(names[about.layout.amount]), in_quotes(*number)),
                 advice::give_header_line};
}

}  // namespace

std::uint64_t bulk_bytes(std::string const& file, reading_options const& reading) try {
  if (file == "-" || !reading.suits_bulk()) return 0;
  // This throws for a pipe, whose bytes must not be taken here.
  std::uint64_t const size = std::filesystem::file_size(file);
  input const bytes{file};
  return is_csv(bytes) && text_stream{bytes, reading.encoding}.is_verbatim() ? size : 0;
} catch (std::exception const&) {
  return 0;  // The reader will name the cause.
}

std::string reader::name_with_sheet() const {
  if (!source_ || about().format != file_format::workbook) return name();
  return fmt::format("{}, sheet {}", name(), in_quotes(about().sheet));
}

template <class Step>
void reader::explaining(Step step) const try {
  naming_file(name_with_sheet(), step);
} catch (refusal& bad) {
  if (source_) bad.found.doubt = doubt_about_header(about());
  throw;
}

reader::reader(reading_options const& reading) : reading_{reading} {
  explaining([&] {
    auto const file = std::make_shared<input const>(reading.file);
    if (reading.with_digest) digest_ = file->digester();
    open_ = opener_of(file, reading);
    source_ = open_();
  });
}

void reader::rewind() {
  explaining([&] { source_ = open_(); });
}

bool reader::has_floats() const noexcept {
  return about().schema && !reading_.input_scale &&
         arrow::is_floating(about().schema->fields()[about().layout.amount]->type()->id());
}

summary reader::read(std::span<postings_sink const> sinks, run_state& run) {
  summary found;
  explaining([&] {
    file_context context{reading_, about(),
                         passes_by(reading_.is_read_twice ? open_ : std::exchange(open_, {}))};
    audit judge{context, name(), run};
    workers{*source_, context, judge, run}.run(reading_.fill_down.empty() ? sinks : sinks.first(1));
    read_held(judge.close(), context, sinks.front(), judge, run.codes);
    found = judge.finish();
    if (auto const column = context.sample.code_column)
      run.code_column = about().layout.names[*column];
    if (digest_) found.digest = digest_();
  });
  if (auto remark = source_->last_remark()) found.remarks.push_back(std::move(*remark));
  for (diagnostic& remark : found.remarks) remark.file = name_with_sheet();
  return found;
}

}  // namespace crossfoot::ledger
