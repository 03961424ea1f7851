#include "thread/stack_walk.h"

#include <algorithm>
#include <cassert>

#include "base/fatal.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "code/code.h"
#include "code/frame_layout.h"
#include "code/optimized_info.h"
#include "code/shared_code.h"
#include "object/observer.h"
#include "thread/continuation_entry.h"
#include "verify/frame_map.h"

namespace ijen {
namespace {

template <class T>
T& word(uint8_t* base, int offset) {
  return *reinterpret_cast<T*>(base + offset);
}

const Site& site_in(const Code& code, const uint8_t* pc) {
  const Site* site = code.site_at(pc);
  require(site != nullptr, "a frame is stopped where its code has no stack map");
  return *site;
}

void visit_arguments(const Method& method, FunctionRef<void(FrameSlot)> visit) {
  FrameSlot slot{0};
  if (!method.is_static()) visit(slot++);
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    if (type == BasicType::Reference) visit(slot);
    slot += slot_count(type);
  }
}

// Where a walk goes on when it has shown all of a continuation's frames.
Anchor anchor_after(const ContinuationEntry& entry) {
  return entry.is_virtual_thread() ? Anchor() : anchor_above(entry.base());
}

const InlineScope* caller_of(const InlineScope& scope, const Code& code) {
  return scope.caller != InlineScope::kNone ? &code.optimized_info()->scopes[scope.caller] : nullptr;
}

// A local that will not be read again must not hold on to what a long loop leaves behind it. But many programs count on
// a local of a cold method to keep a lock or a logger alive, as it does in HotSpot's interpreter. Baseline code comes
// far sooner than HotSpot's compiled code, so it drops them only once it is hot, or if it keeps no count.
bool drops_dead_locals(Method& method) {
  const MethodExtras& extras = method.extras();
  const bool is_hot = extras.heat >= static_cast<uint32_t>(flags.OptimizeThreshold) || extras.refusals != 0;
  return !code_is_debuggable && (is_hot || flags.TieredStopAtLevel < 4);
}

}  // namespace

JavaFrame::JavaFrame(Anchor anchor) {
  while (anchor.frame != nullptr) {
    const Code* code = Code::containing(*anchor.return_address);
    if (code->kind() == CodeKind::CallStub) {
      anchor = word<Anchor>(anchor.frame, frame::kSavedAnchor);
    } else if (code->kind() == CodeKind::ContinuationEntry) {
      const ContinuationEntry& entry = ContinuationEntry::in_frame(anchor.frame);
      if (*anchor.return_address == shared_entries.thaw_barrier) {
        *this = in_heap(FrozenPlace::newest_of(&entry.continuation()), anchor_after(entry));
        return;
      }
      anchor = anchor_after(entry);
    } else {
      anchor_ = anchor;
      code_ = code;
      find_site();
      return;
    }
  }
}

JavaFrame JavaFrame::at(Anchor anchor) {
  JavaFrame frame;
  frame.anchor_ = anchor;
  frame.code_ = Code::containing(*anchor.return_address);
  frame.find_site();
  return frame;
}

JavaFrame JavaFrame::of_unmounted(Handle<> continuation) {
  return in_heap(FrozenPlace::newest_of(continuation.place()), {});
}

JavaFrame JavaFrame::in_heap(const FrozenPlace& place, Anchor entry) {
  if (!place) return JavaFrame(entry);
  JavaFrame frame = at(place.anchor());
  frame.anchor_ = entry;
  frame.frozen_ = place;
  return frame;
}

void JavaFrame::find_site() {
  if (code_->kind() != CodeKind::Optimized) return;
  site_ = code_->optimized_info()->site_at(*anchor_.return_address - code_->start());
  require(site_ != nullptr && site_->scope != InlineScope::kNone,
          "an optimized frame is stopped where its code has no site");
  scope_ = &code_->optimized_info()->scopes[site_->scope];
}

JavaFrame JavaFrame::caller() const {
  if (scope_ != nullptr && scope_->caller != InlineScope::kNone) {
    JavaFrame outer = *this;
    outer.scope_ = caller_of(*scope_, *code_);
    return outer;
  }
  return caller_of_code();
}

JavaFrame JavaFrame::caller_of_code() const {
  return frozen_ ? in_heap(frozen_.next(), anchor_) : JavaFrame(caller_anchor());
}

uint32_t JavaFrame::id() const {
  return frozen_ ? LockEntry::id_of_frozen_frame(frozen_.height_of_base()) : LockEntry::id_of_frame_at(anchor_.frame);
}

std::span<const LockEntry> JavaFrame::locks(std::span<const LockEntry> all) const {
  auto is_own = [own = id()](const LockEntry& entry) { return entry.frame_id() == own; };
  auto first = std::ranges::find_if(all, is_own);
  const auto end = std::find_if_not(first, all.end(), is_own);
  if (scope_ == nullptr) return {first, end};

  // A monitor that it still waits for is counted already.
  for (const InlineScope* outer = caller_of(*scope_, *code_); outer != nullptr; outer = caller_of(*outer, *code_))
    first += std::min<ptrdiff_t>(outer->lock_count, end - first);
  return {first, std::min<size_t>(scope_->lock_count, end - first)};
}

Anchor JavaFrame::caller_anchor() const {
  assert(!frozen_);
  return anchor_above(anchor_.frame);
}

Method& JavaFrame::method() const {
  return scope_ != nullptr ? *scope_->method : *word<Meta<Method>>(base(), frame::kMethod);
}

Value JavaFrame::local(FrameSlot slot) const {
  if (frozen_) return ReadableFrame(*this)->local(slot);
  return word<Value>(anchor_.frame, frame::slot_offset(slot));
}

bool JavaFrame::is_compiled() const { return ijen::is_compiled(code_->kind()); }

Bci JavaFrame::bci() const {
  switch (code_->kind()) {
    case CodeKind::Optimized: return scope_->bci;
    case CodeKind::Baseline: return site_in(*code_, pc()).bci;
    case CodeKind::Interpreter:
      return static_cast<Bci>(word<const uint8_t*>(base(), frame::kBytecode) - method().code().data());
    default: return kFirstBci;
  }
}

void JavaFrame::visit_references(RefVisitor visit) const {
  if (frozen_) return ReadableFrame(*this)->visit_references(visit);
  // Copies, since they only have to be kept alive: the code's and the class's own are updated once, elsewhere.
  if (site_ != nullptr) {
    for (StoredRef object : code_->optimized_info()->objects) visit(object);
  } else {
    StoredRef mirror = method().holder->mirror;
    visit(mirror);
  }
  visit_slots(visit);
}

void JavaFrame::visit_slots(RefVisitor visit) const {
  visit_slots(visit, [](StoredRef& dead) { dead = nullptr; });
}

void JavaFrame::visit_slots(RefVisitor visit, RefVisitor visit_dead) const {
  uint8_t* const base = anchor_.frame;
  const uint8_t** const return_address = anchor_.return_address;
  if (site_ != nullptr) {
    SiteReader reader = code_->optimized_info()->reader(*site_);
    for (uint64_t count = reader.number(); count > 0; --count)
      visit(*reinterpret_cast<StoredRef*>(address_of(reader.location(), base, return_address)));
    return;
  }

  Method& running = method();
  auto visit_slot = [&](FrameSlot slot) { visit(word<StoredRef>(base, frame::slot_offset(slot))); };
  if (running.is(acc::kNative)) return visit_arguments(running, visit_slot);

  const Site& site = site_in(*code_, pc());
  for (int i = 0; i < frame::kSavedRegisters; ++i) {
    if ((site.reference_registers >> i & 1) != 0) visit(*reinterpret_cast<StoredRef*>(return_address - 1 - i));
  }
  int depth = site.stack_depth;
  if (!is_compiled()) {
    depth = (frame::slot_offset(frame::operand_slot(*running.info, 0)) - word<int32_t>(base, frame::kFreeSlot)) /
            frame::kSlotSize;
  }
  const FrameMap& map = frame_map_of(running);
  LocalLiveness::Locals dead;
  if (is_compiled() && drops_dead_locals(running)) dead = map.dead_locals(site.bci, !site.operands_are_settled);
  // The VM reads the receiver, to lock it or to register it for finalization.
  if (running.is(acc::kSynchronized) || running.holder->super == nullptr) dead[0] = false;
  const int dead_limit = std::min<int>(running.info->max_locals, dead.size());
  auto visit_if_live = [&](FrameSlot slot) {
    if (slot >= dead_limit || !dead[slot]) return visit_slot(slot);
    visit_dead(word<StoredRef>(base, frame::slot_offset(slot)));
  };
  map.for_each_reference(
      is_compiled() ? Bci{site.bci} : bci(), depth, [&](FrameSlot slot) { return local(slot).as<Bci>(); },
      visit_if_live);
}

ReadableFrame::ReadableFrame(const JavaFrame& frame) : frame_(frame) {
  if (frame.frozen_) frame_.anchor_ = std::exchange(frame_.frozen_, {}).copy_to(words_);
}

JavaStack JavaStack::of_platform_thread(const Thread& thread) {
  const ContinuationEntry* entry = entry_of_virtual_thread(thread);
  return JavaStack(JavaFrame(entry != nullptr ? anchor_above(entry->base()) : thread.anchor));
}

JavaStack JavaStack::of_both(const Thread& thread) {
  JavaStack stack(thread);
  const ContinuationEntry* entry = entry_of_virtual_thread(thread);
  if (entry == nullptr) return stack;
  if (!stack.frame_) return of_platform_thread(thread);
  stack.rest_ = anchor_above(entry->base());
  return stack;
}

const ContinuationEntry* entry_of_virtual_thread(const Thread& thread) {
  const ContinuationEntry* entry = thread.java.continuation;
  while (entry != nullptr && !entry->is_virtual_thread()) entry = entry->outer;
  return entry;
}

void for_each_frame_on_stack(const Thread& thread, FunctionRef<void(const JavaFrame&)> visit) {
  for (Anchor anchor = thread.anchor; anchor.frame != nullptr;) {
    const JavaFrame frame = JavaFrame::at(anchor);
    if (frame.code().kind() == CodeKind::CallStub) {
      anchor = word<Anchor>(anchor.frame, frame::kSavedAnchor);
    } else {
      visit(frame);
      anchor = frame.caller_anchor();
    }
  }
}

const FrameMap& frame_map_of(Method& method) {
  std::atomic<const FrameMap*>& kept = method.extras().frame_map;
  const FrameMap* seen = kept.load(std::memory_order_acquire);
  if (seen != nullptr) return *seen;
  std::unique_ptr<FrameMap> made = FrameMap::analyze(method.file(), *method.info);
  return kept.compare_exchange_strong(seen, made.get()) ? *made.release() : *seen;
}

}  // namespace ijen
