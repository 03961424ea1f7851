#include "execution/sites.h"

#include <algorithm>

#include "base/flags.h"
#include "deoptimization/deoptimize.h"
#include "deoptimization/site_contents.h"
#include "execution/filled_arrays.h"
#include "execution/implicit_errors.h"
#include "execution/slow_paths.h"
#include "object/shape.h"
#include "object/vm_events.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "thread/stack_walk.h"
#include "tiering/policy.h"

namespace ijen {
namespace {

Throws<Ref<>> allocate_with(Thread& thread, Class& klass, std::span<const int32_t> lengths) {
  if (lengths.empty()) return new_instance(thread, klass);
  if (lengths.size() == 1) return new_array_for_caller(thread, klass, lengths[0]);
  return new_multi_array(thread, klass, lengths);
}

// The operands are the result's register, the class and any lengths.
void allocate(Thread& thread, const OptimizedInfo& info, SiteValues& values, size_t operand_count) {
  uint64_t* result = values.address_of(values.reader.location());
  Class& klass = *info.classes[values.next().bits()];
  int32_t lengths[UINT8_MAX];
  const size_t dimensions = operand_count - 2;
  for (size_t i = 0; i < dimensions; ++i) lengths[i] = values.next().as<int32_t>();
  const Ref<> object = allocate_with(thread, klass, {lengths, dimensions}).take();
  if (object) barrier::treat_as_fresh(object.get(), object->size());
  *result = object.bits();
}

// The operands are the result's register, the class and the details.
void make_error(Thread& thread, const OptimizedInfo& info, SiteValues& values) {
  uint64_t* result = values.address_of(values.reader.location());
  const Class& error = *info.classes[values.next().bits()];
  *result = make_implicit_error(thread, error, values).take().bits();
}

// By -XX:DeoptimizeEvery or by deoptimize_newest_frame(). No speculation has failed then.
bool is_forced_to_deoptimize(const Thread& thread) { return thread.deoptimization_countdown < 0; }

void note_failure(const Code& code, const InlineScope& scope, DeoptReason reason) {
  note_failed_speculation(code, *scope.method, scope.bci, reason);
  if (reason != DeoptReason::Expected && events::is_wanted<events::Deoptimizing>())
    events::report(events::Deoptimizing{code, *scope.method, scope.bci, reason});
}

void perform_action(Thread& thread, const Code& code, const OptimizedSite& site) {
  const OptimizedInfo& info = *code.optimized_info();
  SiteValues values(info, site, thread.anchor);
  const size_t operand_count = values.reader.number();
  switch (site.action) {
    case SiteAction::Call: break;
    case SiteAction::Deoptimize:
      if (!is_forced_to_deoptimize(thread)) note_failure(code, info.scopes[site.scope], site.reason);
      break;
    case SiteAction::EntryCheck: slow_path::check_entry(thread, {}, {}); break;
    case SiteAction::Poll: slow_path::poll(thread, {}, {}); break;
    case SiteAction::Allocate: allocate(thread, info, values, operand_count); break;
    case SiteAction::MakeError: make_error(thread, info, values); break;
    case SiteAction::Lock: slow_path::lock(thread, values.next(), {}); break;
    case SiteAction::WakeSleeper: wake_monitor_sleeper(values.next().ref()); break;
    case SiteAction::Throw: thread.exception = values.next().ref(); break;
  }
}

}  // namespace

bool serve_site(Thread& thread, Resumption& resumption) {
  const Code& code = *Code::containing(*thread.anchor.return_address);
  const OptimizedInfo& info = *code.optimized_info();
  const OptimizedSite& site = *info.site_at(*thread.anchor.return_address - code.start());
  perform_action(thread, code, site);
  if (site.action == SiteAction::WakeSleeper)
    return true;  // It is in the middle of an instruction, where it cannot deoptimize.

  const bool is_forced = is_forced_to_deoptimize(thread);
  if (is_forced) thread.deoptimization_countdown = std::max(flags.DeoptimizeEvery - 1, 0);
  if (thread.has_exception()) {
    unwind(thread, resumption);
    return false;
  }
  // A call comes here only by the patch that invalid code gets.
  const bool asks_for_it = site.action == SiteAction::Deoptimize || site.action == SiteAction::Call;
  if (!asks_for_it && !is_forced && info.state != OptimizedInfo::State::Invalid) return true;
  resumption = deoptimize(thread);
  return false;
}

}  // namespace ijen
