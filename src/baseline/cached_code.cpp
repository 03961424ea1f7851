#include "baseline/cached_code.h"

#include "base/checksum.h"
#include "baseline/reports.h"
#include "cache/store.h"
#include "loading/cached_classes.h"
#include "object/barrier.h"
#include "object/observer.h"

namespace ijen {
namespace {

// The tables follow it, and then the instructions.
struct CachedBaselineHeader {
  uint32_t word_count;
  uint32_t inline_cache_count;
  uint32_t site_count;
  uint32_t entry_count;
  uint32_t profile_cell_count;
};

// Whatever else a template comes to depend on must be added here. They use only what every processor has.
cache::Key key_of_baseline_code(const Method& method) {
  const ClassFile& file = method.file();
  const struct {
    uint32_t call_period, loop_period;
    int32_t ref_shift;
    uint8_t profiles, is_debuggable, uses_satb, uses_load_barrier;
  } settings{call_report_period(), loop_report_period(),      ref_shift(), optimizer_is_on(), code_is_debuggable,
             barrier::uses_satb,   barrier::uses_load_barrier};
  const auto number = static_cast<uint64_t>(method.info - file.methods().data());
  return {cache::Kind::BaselineCode, file.digest(), checksum_of_value(settings) + number};
}

template <class Row>
void append_rows(std::vector<uint8_t>& entry, std::span<const Row> rows) {
  const auto* start = reinterpret_cast<const uint8_t*>(rows.data());
  entry.insert(entry.end(), start, start + rows.size_bytes());
}

template <class Row>
std::span<const Row> take_rows(Bytes& rest, size_t count) {
  const std::span rows(reinterpret_cast<const Row*>(rest.data()), count);
  rest = rest.subspan(rows.size_bytes());
  return rows;
}

}  // namespace

void keep_baseline_code(const Method& method, const BaselineParts& code) {
  if (!cache::is_recording() || !is_worth_caching(*method.holder)) return;
  const CodeParts& parts = code.parts;
  const CachedBaselineHeader header{
      code.word_count, parts.inline_cache_count, static_cast<uint32_t>(parts.sites.size()),
      static_cast<uint32_t>(parts.entries.size()), static_cast<uint32_t>(parts.profile_cells.size())};
  std::vector<uint8_t> entry;
  entry.reserve(2 * parts.instructions.size());
  append_rows(entry, std::span(&header, 1));
  append_rows(entry, parts.sites);
  append_rows(entry, parts.entries);
  append_rows(entry, parts.profile_cells);
  append_rows(entry, parts.instructions);
  cache::add(key_of_baseline_code(method), entry);
}

std::optional<BaselineParts> find_baseline_code(const Method& method, std::vector<uint8_t>& storage) {
  if (!cache::has_entries() || !is_worth_caching(*method.holder)) return std::nullopt;
  auto entry = cache::find(key_of_baseline_code(method));
  if (!entry) return std::nullopt;
  storage = std::move(*entry);
  Bytes rest = storage;
  const CachedBaselineHeader header = take_rows<CachedBaselineHeader>(rest, 1).front();
  BaselineParts code{{CodeKind::Baseline, "", {}}, header.word_count};
  code.parts.inline_cache_count = header.inline_cache_count;
  code.parts.sites = take_rows<Site>(rest, header.site_count);
  code.parts.entries = take_rows<EntryPoint>(rest, header.entry_count);
  code.parts.profile_cells = take_rows<ProfileCell>(rest, header.profile_cell_count);
  code.parts.instructions = rest;
  return code;
}

}  // namespace ijen
