#include "tiering/compilation.h"

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "code/compile_commands.h"
#include "code/compile_log.h"
#include "code/frame_layout.h"
#include "machine/code_buffer.h"
#include "optimizer/backend/backend.h"
#include "optimizer/builder/builder.h"
#include "optimizer/passes/pipeline.h"
#include "optimizer/passes/timing.h"
#include "optimizer/profile/profile.h"
#include "tiering/cached/keys.h"
#include "tiering/cached/portable_code.h"
#include "tiering/cached/saved_profiles.h"
#include "tiering/cached/versions.h"
#include "tiering/installed/optimized_code.h"
#include "tiering/policy.h"

namespace ijen {
namespace {

// Its entry takes the frame before it checks the stack, so that must fit in the slack.
constexpr size_t kLargestFrame = 8 * KiB;

CodeBuffer& own_buffer() {
  static CodeBuffer& buffer = CodeBuffer::create();
  return buffer;
}

OptimizeOutcome refuse(const OptimizeRequest& request, const char* why) {
  own_buffer().start_afresh();
  print_refusal(*request.method, request.osr_bci, why);
  return OptimizeOutcome::Refused;
}

OptimizeOutcome compile(Thread& thread, const OptimizeRequest& request) {
  Method& method = *request.method;
  if (!Profile(method).exists() || method.has_mark(Method::kSuperseded | Method::kWatched))
    return OptimizeOutcome::Outdated;
  if (!may_be_optimized(method)) return refuse(request, "the VM reads its frame");
  const bool is_osr = request.osr_bci != OptimizedInfo::kWholeMethod;
  if (is_osr ? osr_entry_of(method, request.osr_bci) != nullptr : method.extras().optimized != nullptr)
    return OptimizeOutcome::Installed;
  if (install_cached_code(thread, request) == CachedCode::Installed) return OptimizeOutcome::Installed;

  auto info = std::make_unique<OptimizedInfo>();
  info->osr_bci = request.osr_bci;
  info->failures_known = mark_failures_known();

  ir::Graph graph;
  const bool prunes = may_prune(method);
  auto complete_profile = [mark = info->failures_known](Method& profiled, Profile& profile) {
    add_saved_profile(profiled, profile, mark);
  };
  Broker broker(thread, graph, *method.holder, prunes, complete_profile);
  broker.do_not_fold(varying_fields(request));
  {
    const ir::Timed timed("building");
    const char* why = build_graph(graph, broker, request, prunes);
    if (broker.is_outdated()) return OptimizeOutcome::Outdated;
    if (why != nullptr) return refuse(request, why);
  }
  CodeRequest code_request{is_osr ? -frame::slot_offset(FrameSlot{method.info->max_locals - 1}) / frame::kSlotSize : 0,
                           {}};
  for (size_t number = 0; number < broker.object_count(); ++number)
    code_request.kept_objects.push_back(broker.is_needed(number));

  std::vector<int> table;
  {
    // From here on it reads only classes that the broker keeps, so collections need not wait for it.
    const Stopped stopped(thread);
    if (flags.PrintIR != nullptr)
      write_console(Console::Out, fmt::format("; {} @ {}\n", code_name_of(method), request.osr_bci));
    if (const char* why = ir::optimize(graph)) return refuse(request, why);
    const ir::Timed timed("code");
    table = write_code(graph, code_request, own_buffer(), *info);
  }
  if (info->frame_size > kLargestFrame) return refuse(request, "its frame would be too large");

  if (broker.is_outdated()) {
    own_buffer().start_afresh();
    return OptimizeOutcome::Outdated;
  }
  info->assumed_final = broker.assumed_final();
  info->parsed = broker.parsed();
  for (const Broker::FoldedCallSite& folded : broker.call_sites()) {
    info->call_sites.push_back(std::find(table.begin(), table.end(), folded.site->value) - table.begin());
  }
  info->sites.shrink_to_fit();
  info->scopes.shrink_to_fit();
  info->descriptions.shrink_to_fit();
  const std::string name = profiler_name_of(request);
  const std::vector<Relocation> relocations = own_buffer().take_relocations();
  Code* code = own_buffer().install(
      {.kind = CodeKind::Optimized, .name = name, .instructions = {}, .method = &method, .optimized_info = info.get()});
  if (code == nullptr) return OptimizeOutcome::NoRoom;
  const std::span<StoredRef> objects =
      info.release()->objects = {reinterpret_cast<StoredRef*>(const_cast<uint8_t*>(code->start())), table.size()};
  for (size_t i = 0; i < table.size(); ++i) objects[i] = broker.inquiry().object_at(table[i]);
  RecordWriter entry;
  const bool is_portable =
      caches_optimized_code() && cache::is_recording() && write_portable_code(entry, *code, broker, table, relocations);
  if (!publish(*code, [&] { return broker.call_sites_are_unchanged(); })) return OptimizeOutcome::Outdated;
  print_compilation(*code);
  if (is_portable && save_version(request, entry.bytes())) save_profiles_later(broker.parsed());
  return OptimizeOutcome::Installed;
}

}  // namespace

OptimizeOutcome optimize_method(Thread& thread, const OptimizeRequest& request) {
  const int64_t start = monotonic_nanos();
  const OptimizeOutcome outcome = compile(thread, request);
  compile_nanos += monotonic_nanos() - start;
  return outcome;
}

}  // namespace ijen
