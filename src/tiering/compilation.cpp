#include "tiering/compilation.h"

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "code/compile_commands.h"
#include "code/compile_log.h"
#include "code/frame_layout.h"
#include "machine/code_buffer.h"
#include "object/vm_events.h"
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

// Optimized code takes its frame before it checks the stack, so the frame must fit in the slack below the limit.
constexpr size_t kLargestFrame = 8 * KiB;

OptimizeOutcome refuse(const OptimizeRequest& request, const char* why) {
  print_refusal(*request.method, request.osr_bci, why);
  return OptimizeOutcome::Refused;
}

// One run of the optimizer. A step that can fail gives why the method must stay in baseline code, or null.
class OptimizerRun {
 public:
  OptimizerRun(Thread& thread, const OptimizeRequest& request)
      : thread_(thread),
        request_(request),
        prunes_(may_prune(*request.method)),
        saved_profiles_{mark_failures_known()},
        broker_(thread, graph_, *request.method->holder, prunes_, saved_profiles_) {
    info_->osr_bci = request.osr_bci;
    info_->osr_locks = request.osr_locks;
    info_->stage = request.stage;
    graph_.is_thorough = request.stage == CodeStage::Thorough;
    if (request.stage == CodeStage::Profiling) info_->counters = request.contexts;
    info_->failures_known = saved_profiles_.failures_known;
    broker_.do_not_fold(varying_fields(request));
  }

  OptimizeOutcome run(CodeBuffer& buffer) {
    const char* refusal = build();
    if (broker_.is_outdated()) return OptimizeOutcome::Outdated;
    if (refusal == nullptr) refusal = optimize_and_write(buffer);
    if (refusal != nullptr) return refuse(request_, refusal);
    if (broker_.is_outdated()) return OptimizeOutcome::Outdated;
    note_dependencies();
    return install(buffer);
  }

  // False if the graph has become too large, or could not be built.
  bool run_trial(double least_frequency) {
    const ir::Timed timed("trial");
    return build_trial(graph_, broker_, request_, prunes_, least_frequency);
  }

 private:
  struct SavedProfiles {
    uint32_t failures_known;

    void operator()(Method& method, Profile& profile) const { add_saved_profile(method, profile, failures_known); }
  };

  const char* build() {
    const ir::Timed timed("building");
    return build_graph(graph_, broker_, request_, prunes_);
  }

  CodeRequest make_code_request() const {
    CodeRequest code_request{.osr_words = 0, .kept_objects = {}};
    if (request_.is_osr()) {
      const FrameSlot last_local{request_.method->info->max_locals - 1};
      code_request.osr_words = -frame::slot_offset(last_local) / frame::kSlotSize;
    }
    for (size_t number = 0; number < broker_.object_count(); ++number)
      code_request.kept_objects.push_back(broker_.is_needed(number));
    return code_request;
  }

  const char* optimize_and_write(CodeBuffer& buffer) {
    const CodeRequest code_request = make_code_request();
    // This reads only classes that the broker keeps, so collections need not wait for it.
    const Stopped stopped(thread_);
    if (flags.PrintIR != nullptr)
      write_console(Console::Out, fmt::format("; {} @ {}\n", code_name_of(*request_.method), request_.osr_bci));
    if (const char* refusal = ir::optimize(graph_)) return refusal;
    object_table_ = write_code(graph_, code_request, buffer, *info_);
    if (const char* refusal = graph_.budget.overdraft()) return refusal;
    return info_->frame_size > kLargestFrame ? "its frame would be too large" : nullptr;
  }

  // These are what the code is invalidated by.
  void note_dependencies() {
    info_->assumed_final = broker_.assumed_final();
    info_->assumed_initializing = broker_.assumed_initializing();
    info_->parsed = broker_.parsed();
    for (const Broker::FoldedCallSite& folded : broker_.call_sites())
      info_->call_sites.push_back(std::ranges::find(object_table_, folded.site->value) - object_table_.begin());
  }

  OptimizeOutcome install(CodeBuffer& buffer) {
    info_->sites.shrink_to_fit();
    info_->scopes.shrink_to_fit();
    info_->descriptions.shrink_to_fit();
    const std::vector<Relocation> relocations = buffer.take_relocations();
    Code* code = buffer.install(
        {.kind = CodeKind::Optimized, .instructions = {}, .method = request_.method, .optimized_info = info_.get()});
    if (code == nullptr) return OptimizeOutcome::NoRoom;
    (void)info_.release();  // NOLINT(bugprone-unused-return-value): the code owns it.
    fill_object_table(*code, object_table_, broker_.inquiry());

    // The cache's copy is made first, since code that is in use may be patched.
    RecordWriter entry;
    const bool is_portable = request_.stage != CodeStage::Profiling && caches_optimized_code() &&
                             cache::is_recording() &&
                             write_portable_code(entry, *code, broker_, object_table_, relocations);
    const bool is_in_use = publish(*code, [this] { return broker_.call_sites_are_unchanged(); });
    if (!is_in_use) return OptimizeOutcome::Outdated;
    constexpr const char* kRemarks[] = {"", "profiling", "thorough"};
    print_compilation(*code, kRemarks[static_cast<int>(request_.stage)]);
    const bool is_saved = is_portable && save_version(request_, entry.bytes());
    if (is_saved) save_profiles_later(broker_.parsed());
    return OptimizeOutcome::Installed;
  }

  Thread& thread_;
  const OptimizeRequest& request_;
  const bool prunes_;
  SavedProfiles saved_profiles_;
  std::unique_ptr<OptimizedInfo> info_ = std::make_unique<OptimizedInfo>();
  ir::Graph graph_;
  Broker broker_;
  std::vector<int> object_table_;  // The broker's number of each object that the code names.
};

OptimizeOutcome compile(Thread& thread, const OptimizeRequest& request, CodeBuffer& buffer) {
  Method& method = *request.method;
  if (!Profile(method).exists() || method.has_mark(Method::kSuperseded | Method::kWatched))
    return OptimizeOutcome::Outdated;
  if (!may_be_optimized(method)) return refuse(request, "the VM reads its frame");
  if (request.stage == CodeStage::Quick) {
    if (optimized_code_in_use(method, request.osr_bci) != nullptr) return OptimizeOutcome::Installed;
    if (install_cached_code(thread, request) == CachedCode::Installed) return OptimizeOutcome::Installed;
  }
  return OptimizerRun(thread, request).run(buffer);
}

}  // namespace

OptimizeOutcome optimize_method(Thread& thread, const OptimizeRequest& request, CodeBuffer& buffer) {
  const int64_t start = monotonic_nanos();
  const int64_t event_start = events::start_of<events::Compiled>();
  const OptimizeOutcome outcome = compile(thread, request, buffer);
  buffer.start_afresh();  // Of code that was given up.
  compile_nanos += monotonic_nanos() - start;
  if (event_start != 0 && outcome != OptimizeOutcome::Outdated) {
    const Code* code =
        outcome == OptimizeOutcome::Installed ? optimized_code_in_use(*request.method, request.osr_bci) : nullptr;
    events::report(events::Compiled{*request.method, code, event_start});
  }
  return outcome;
}

// Each trial inlines less than the one before, until one fits.
bool run_inlining_trial(Thread& thread, const OptimizeRequest& request, double& least_frequency) {
  constexpr double kStep = 6, kHighestFrequency = 1e4;
  for (; least_frequency < kHighestFrequency; least_frequency *= kStep) {
    if (OptimizerRun(thread, request).run_trial(least_frequency)) return true;
  }
  return false;
}

}  // namespace ijen
