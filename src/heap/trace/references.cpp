#include "heap/trace/references.h"

#include "base/os.h"
#include "heap/space/objects.h"
#include "heap/trace/pending_references.h"

namespace ijen::heap {
namespace {

constinit std::atomic<StoredRef> pending_head;
constinit std::atomic<uint32_t> pending_signal = 0;  // Changes when a collection leaves the list with members.

void make_pending(Ref<> reference) {
  StoredRef head = pending_head.load();
  do {
    known::Reference_discovered.set(reference, head);
  } while (!pending_head.compare_exchange_weak(head, reference));
}

// Null until the class is loaded.
int64_t* soft_clock() {
  const Class* soft = loaded_class(KnownClass::SoftReference);
  return soft != nullptr && soft->mirror ? known::SoftReference_clock.address(soft->mirror) : nullptr;
}

}  // namespace

ReferenceProcessor::ReferenceProcessor(int64_t soft_lifetime)
    : soft_lifetime_(soft_lifetime), soft_clock_(soft_clock() != nullptr ? *soft_clock() : 0) {}

bool ReferenceProcessor::discover(Ref<> reference) {
  const ReferenceKind kind = reference->klass().reference_kind;
  if (!discovering_ || kind == ReferenceKind::None) return false;
  // A final reference points `next` at itself once its object has been queued for finalization.
  if (kind == ReferenceKind::Final && known::Reference_next.get(reference)) return false;
  if (kind == ReferenceKind::Soft && soft_clock_ - known::SoftReference_timestamp.get(reference) <= soft_lifetime_) {
    kept_soft_ = true;
    return false;
  }
  const Locked locked(mutex_);
  discovered(kind).push_back(reference);
  return true;
}

void ReferenceProcessor::process(Tracer& tracer) {
  clear_soft_and_weak(tracer);
  // All are judged before any is traced, so that finalizable objects that hold each other are finalized together.
  std::vector<StoredRef*> finalizable;
  queue_finalizable(tracer, [&](StoredRef* slot) { finalizable.push_back(slot); });
  if (!finalizable.empty()) tracer.trace_from(finalizable);
  clear_phantom(tracer);
}

void ReferenceProcessor::clear_soft_and_weak(Tracer& tracer) {
  // A reference that only a finalizable object holds waits for a later collection.
  discovering_ = false;
  clear_unreached(ReferenceKind::Soft, tracer);
  clear_unreached(ReferenceKind::Weak, tracer);
}

void ReferenceProcessor::clear_unreached(ReferenceKind kind, Tracer& tracer) {
  for (const Ref<> reference : discovered(kind)) {
    const Ref<> referent = barrier::load_raw(referent_slot(reference));
    if (referent && !tracer.has_reached(referent_slot(reference))) clear_and_make_pending(reference, referent);
  }
}

void ReferenceProcessor::queue_finalizable(Tracer& tracer, FunctionRef<void(StoredRef* slot)> resurrect) {
  for (const Ref<> reference : discovered(ReferenceKind::Final)) {
    StoredRef* slot = referent_slot(reference);
    if (known::Reference_next.get(reference) || !barrier::load_raw(slot) || tracer.has_reached(slot)) continue;
    resurrect(slot);
    known::Reference_next.set(reference, reference);
    make_pending(reference);
  }
}

void clear_and_make_pending(Ref<> reference, Ref<> referent) {
  if (barrier::replace_raw(referent_slot(reference), referent, nullptr)) make_pending(reference);
}

void publish_references() {
  // From the VM's start, since references made before the first collection have a timestamp of 0.
  if (int64_t* clock = soft_clock()) *clock = uptime_nanos() / 1'000'000;
  if (!has_pending_references()) return;
  ++pending_signal;
  futex_wake(pending_signal);
}

void visit_pending_list(RefVisitor visit) {
  StoredRef head = pending_head.load();
  visit(head);
  pending_head.store(head);
}

Ref<> take_pending_references() { return pending_head.exchange(nullptr); }

bool has_pending_references() { return static_cast<bool>(pending_head.load()); }

void wait_for_pending_references(Thread& thread) {
  while (!has_pending_references()) {
    const uint32_t seen = pending_signal.load();
    const Stopped stopped(thread);
    futex_wait(pending_signal, seen);
  }
}

}  // namespace ijen::heap
