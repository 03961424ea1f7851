#include "tiering/cached/portable_code.h"

#include <algorithm>
#include <memory>

#include "base/log.h"
#include "cache/seal.h"
#include "code/compile_log.h"
#include "tiering/cached/saved_profiles.h"
#include "tiering/cached/secrets.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

struct CodeSizes {
  uint32_t entry_offset;
  uint32_t stub_offset;
  uint32_t frame_size;
  uint32_t hot_size;
  uint16_t is_thorough;
  uint16_t has_frame;
};

// By the inquiry's number of its class.
struct NumberedMethod {
  uint32_t holder;
  int32_t index;
};

struct NumberedCallSite {
  uint32_t site;
  uint32_t target;
};

template <class T>
void put_all(RecordWriter& out, const std::vector<T>& rows) {
  out.put_array(std::span(rows));
}

template <class T>
std::vector<T> get_all(RecordReader& in) {
  const std::span<const T> rows = in.get_array<T>();
  return {rows.begin(), rows.end()};
}

// Gives the numbers that stand for addresses.
class Numbering {
 public:
  explicit Numbering(const Inquiry& inquiry) : inquiry_(inquiry) {}

  uint32_t of(const Class& klass) {
    const std::optional<uint32_t> number = inquiry_.find(klass);
    is_complete &= number.has_value();
    return number.value_or(0);
  }

  uint32_t of(const Method& method) {
    const auto [found, is_new] = numbers_.try_emplace(&method, methods.size());
    if (is_new) methods.push_back({of(*method.holder), portable_index_of(method)});
    return found->second;
  }

  template <class T>
  std::vector<uint32_t> of_all(const std::vector<Meta<T>>& items) {
    std::vector<uint32_t> numbers;
    numbers.reserve(items.size());
    for (const T* item : items) numbers.push_back(of(*item));
    return numbers;
  }

  std::vector<NumberedMethod> methods;
  bool is_complete = true;

 private:
  const Inquiry& inquiry_;
  std::unordered_map<const Method*, uint32_t> numbers_;
};

// The next run knows of no failure, and would discard the code for one that the compiler knew of and could not avoid.
// So such a site is marked as expected to fail.
std::vector<OptimizedSite> portable_sites(const OptimizedInfo& info) {
  std::vector<OptimizedSite> sites = info.sites;
  for (OptimizedSite& site : sites) {
    if (site.reason == DeoptReason::Expected || site.reason == DeoptReason::Unlinked) continue;
    const InlineScope& scope = info.scopes[site.scope];
    if (was_failure_known(*scope.method, scope.bci, site.reason, info.failures_known))
      site.reason = DeoptReason::Expected;
  }
  return sites;
}

std::unique_ptr<OptimizedInfo> read_info(RecordReader& in, const Inquiry& inquiry, std::span<Method* const> methods) {
  auto info = std::make_unique<OptimizedInfo>();
  info->is_from_cache = true;
  const auto sizes = in.get<CodeSizes>();
  info->entry_offset = sizes.entry_offset;
  info->stub_offset = sizes.stub_offset;
  info->frame_size = sizes.frame_size;
  info->hot_size = sizes.hot_size;
  info->stage = sizes.is_thorough != 0 ? CodeStage::Thorough : CodeStage::Quick;
  info->has_frame = sizes.has_frame != 0;
  info->sites = get_all<OptimizedSite>(in);
  info->descriptions = get_all<uint8_t>(in);
  info->address_map = get_all<uint8_t>(in);
  info->numbers = get_all<int64_t>(in);
  info->call_sites = get_all<uint32_t>(in);
  info->scopes = get_all<InlineScope>(in);
  for (InlineScope& scope : info->scopes) scope.method = methods[scope.method.bits()];
  for (const uint32_t number : in.get_array<uint32_t>()) info->classes.emplace_back(&inquiry.class_at(number));
  for (const uint32_t number : in.get_array<uint32_t>()) info->assumed_final.emplace_back(methods[number]);
  for (const uint32_t number : in.get_array<uint32_t>()) info->parsed.emplace_back(methods[number]);
  return info;
}

// With a blank table of objects, and a number in place of each address.
std::vector<uint8_t> portable_instructions(const Code& code, std::span<const Relocation> relocations,
                                           Numbering& numbering) {
  std::vector<uint8_t> instructions(code.start(), code.start() + code.instruction_size());
  std::fill_n(instructions.begin(), code.optimized_info()->objects.size_bytes(), 0);
  for (const Relocation& relocation : relocations) {
    uint8_t* place = &instructions[relocation.offset];
    const auto address = load_unaligned<uint32_t>(place);
    const bool is_class = relocation.kind == Relocation::Kind::Class;
    store_unaligned(place, is_class ? numbering.of(*Meta<Class>::from_bits(address))
                                    : numbering.of(*Meta<Method>::from_bits(address)));
  }
  return instructions;
}

void restore_addresses(const Code& code, std::span<const Relocation> relocations, const Inquiry& inquiry,
                       std::span<Method* const> methods) {
  for (const Relocation& relocation : relocations) {
    uint8_t* place = const_cast<uint8_t*>(code.start()) + relocation.offset;
    const auto number = load_unaligned<uint32_t>(place);
    const bool is_class = relocation.kind == Relocation::Kind::Class;
    store_unaligned(place, is_class ? Meta(&inquiry.class_at(number)).bits() : Meta(methods[number]).bits());
  }
}

// The body is the part that is sealed, and load_body() reads it in the same order. False if it names something that
// another run could not find.
bool write_body(RecordWriter& out, const Code& code, const Broker& broker, std::span<const int> table,
                std::span<const Relocation> relocations) {
  const OptimizedInfo& info = *code.optimized_info();
  Numbering numbering(broker.inquiry());
  const std::vector<uint8_t> instructions = portable_instructions(code, relocations, numbering);
  std::vector<InlineScope> scopes = info.scopes;
  for (InlineScope& scope : scopes) scope.method = Meta<Method>::from_bits(numbering.of(*scope.method));
  const std::vector<uint32_t> assumed_final = numbering.of_all(info.assumed_final);
  const std::vector<uint32_t> parsed = numbering.of_all(broker.parsed());
  std::vector<NumberedCallSite> call_sites;
  for (const auto [site, target] : broker.call_sites())
    call_sites.push_back({static_cast<uint32_t>(site->value), static_cast<uint32_t>(target->value)});

  write_findings(out, broker.inquiry(), true);
  put_all(out, numbering.methods);
  out.put(CodeSizes{info.entry_offset, info.stub_offset, info.frame_size, info.hot_size,
                    info.stage == CodeStage::Thorough, info.has_frame});
  put_all(out, portable_sites(info));
  put_all(out, info.descriptions);
  put_all(out, info.address_map);
  put_all(out, info.numbers);
  put_all(out, info.call_sites);
  put_all(out, scopes);
  put_all(out, numbering.of_all(info.classes));
  put_all(out, assumed_final);
  put_all(out, parsed);
  put_all(out, instructions);
  out.put_array(relocations);
  out.put_array(table);
  put_all(out, call_sites);
  return numbering.is_complete;
}

CodeLoading load_body(Thread& thread, const OptimizeRequest& request, Inquiry& inquiry, RecordReader in) {
  Method& method = *request.method;
  if (std::optional<CodeLoading> difference = find_difference(thread, inquiry, in)) return std::move(*difference);

  std::vector<Method*> methods;
  for (const auto [holder, index] : in.get_array<NumberedMethod>())
    methods.push_back(&method_at_portable_index(inquiry.class_at(holder), index));
  std::unique_ptr<OptimizedInfo> info = read_info(in, inquiry, methods);
  info->osr_bci = request.osr_bci;
  info->osr_locks = request.osr_locks;
  Code* code = Code::install({.kind = CodeKind::Optimized,
                              .instructions = in.get_array<uint8_t>(),
                              .method = &method,
                              .optimized_info = info.get()});
  if (code == nullptr) return {CodeLoading::Outcome::Failed};

  (void)info.release();  // NOLINT(bugprone-unused-return-value): the code owns it.
  restore_addresses(*code, in.get_array<Relocation>(), inquiry, methods);
  fill_object_table(*code, in.get_array<int>(), inquiry);

  const std::span<const NumberedCallSite> call_sites = in.get_array<NumberedCallSite>();
  auto is_unchanged = [&](const NumberedCallSite& folded) {
    return known::CallSite_target.get(inquiry.object_at(folded.site)) == inquiry.object_at(folded.target);
  };
  const bool is_in_use = publish(*code, [&] { return std::ranges::all_of(call_sites, is_unchanged); });
  if (!is_in_use) return {CodeLoading::Outcome::Failed};
  for (Method* inlined : code->optimized_info()->parsed) note_hidden_by_cached_code(*inlined);
  print_compilation(
      *code, code->optimized_info()->stage == CodeStage::Thorough ? "thorough from the cache" : "from the cache");
  return {CodeLoading::Outcome::Installed};
}

}  // namespace

bool write_portable_code(RecordWriter& out, const Code& code, const Broker& broker, std::span<const int> table,
                         std::span<const Relocation> relocations) {
  const Inquiry& inquiry = broker.inquiry();
  if (!inquiry.can_be_repeated()) return false;
  if (const Finding* secret = find_possible_secret(inquiry)) {
    if (log_enabled(LogTag::Cache)) {
      log(LogTag::Cache, "Not keeping optimized code of {}: {} may be a secret", code_name_of(*code.method()),
          describe_question(inquiry, secret->question));
    }
    return false;
  }
  RecordWriter body;
  if (!write_body(body, code, broker, table, relocations)) return false;
  out.put_text(inquiry.root_description());
  write_findings(out, inquiry, false);
  out.put_array<uint8_t>(cache::seal(inquiry.digest_of_files(), body.bytes()));
  return true;
}

CodeLoading load_portable_code(Thread& thread, const OptimizeRequest& request, std::span<const uint8_t> entry) {
  RecordReader in(entry);
  Inquiry inquiry(thread, *request.method->holder);
  if (in.get_text() != inquiry.root_description())
    return {CodeLoading::Outcome::OtherClass, "its class has other loaders"};
  if (std::optional<CodeLoading> difference = find_difference(thread, inquiry, in)) return std::move(*difference);
  std::vector<uint8_t> body = get_all<uint8_t>(in);
  if (!cache::unseal(inquiry.digest_of_files(), body)) return {CodeLoading::Outcome::OtherClass};
  return load_body(thread, request, inquiry, RecordReader(body));
}

}  // namespace ijen
