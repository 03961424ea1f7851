#include "execution/sites.h"

#include <algorithm>

#include "base/flags.h"
#include "deoptimization/deoptimize.h"
#include "deoptimization/site_contents.h"
#include "execution/slow_paths.h"
#include "object/shape.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "thread/stack_walk.h"
#include "tiering/policy.h"

namespace ijen {
namespace {

// The operands are the result's register, the class and any lengths.
void allocate(Thread& thread, const OptimizedInfo& info, SiteValues& values, size_t operand_count) {
  uint64_t* result = values.address_of(values.reader.location());
  Class& klass = *info.classes[values.next().bits()];
  int32_t lengths[UINT8_MAX];
  const size_t dimensions = operand_count - 2;
  for (size_t i = 0; i < dimensions; ++i) lengths[i] = values.next().as<int32_t>();
  const Ref<> object = dimensions == 0 ? new_instance(thread, klass).take()
                                       : new_multi_array(thread, klass, {lengths, dimensions}).take();
  if (object) barrier::treat_as_fresh(object.get(), object->size());
  *result = object.bits();
}

}  // namespace

bool serve_site(Thread& thread, Resumption& resumption) {
  const Code& code = *Code::containing(*thread.anchor.return_address);
  const OptimizedInfo& info = *code.optimized_info();
  const OptimizedSite& site = *info.site_at(*thread.anchor.return_address - code.start());
  SiteValues values(info, site, thread.anchor);
  const size_t operand_count = values.reader.number();

  switch (site.action) {
    case SiteAction::Call: break;
    case SiteAction::Deoptimize:
      if (thread.deoptimization_countdown >= 0)
        note_failed_speculation(code, *info.scopes[site.scope].method, info.scopes[site.scope].bci, site.reason);
      break;
    case SiteAction::EntryCheck: slow_path::check_entry(thread, {}, {}); break;
    case SiteAction::Poll: slow_path::poll(thread, {}, {}); break;
    case SiteAction::Allocate: allocate(thread, info, values, operand_count); break;
    case SiteAction::Lock: slow_path::lock(thread, values.next(), {}); break;
    case SiteAction::WakeSleeper: wake_monitor_sleeper(values.next().ref()); return true;
    case SiteAction::Throw: thread.exception = values.next().ref(); break;
  }

  const bool is_forced = thread.deoptimization_countdown < 0;
  if (is_forced) thread.deoptimization_countdown = std::max(flags.DeoptimizeEvery - 1, 0);
  if (thread.has_exception()) {
    unwind(thread, resumption);
    return false;
  }
  if (site.action > SiteAction::Deoptimize && !is_forced && info.state != OptimizedInfo::State::Invalid) return true;
  resumption = deoptimize(thread);
  return false;
}

}  // namespace ijen
