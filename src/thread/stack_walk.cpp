#include "thread/stack_walk.h"

#include <algorithm>

#include "base/fatal.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "code/code.h"
#include "code/frame_layout.h"
#include "code/optimized_info.h"
#include "object/observer.h"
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
  for (; anchor.frame != nullptr; anchor = word<Anchor>(anchor.frame, frame::kSavedAnchor)) {
    code_ = Code::containing(*anchor.return_address);
    if (code_->kind() != CodeKind::CallStub) break;
  }
  base_ = anchor.frame;
  return_address_ = anchor.return_address;
  if (base_ == nullptr || code_->kind() != CodeKind::Optimized) return;
  site_ = code_->optimized_info()->site_at(pc() - code_->start());
  require(site_ != nullptr && site_->scope != InlineScope::kNone,
          "an optimized frame is stopped where its code has no site");
  scope_ = &code_->optimized_info()->scopes[site_->scope];
}

JavaFrame JavaFrame::caller() const {
  if (scope_ == nullptr || scope_->caller == InlineScope::kNone) return JavaFrame(caller_anchor());
  JavaFrame outer = *this;
  outer.scope_ = caller_of(*scope_, *code_);
  return outer;
}

std::span<const LockEntry> JavaFrame::locks(const Thread& thread) const {
  auto is_own = [&](const LockEntry& entry) { return entry.frame_id() == id(); };
  const LockEntry* end = thread.java.locks.top + 1;
  const LockEntry* first = std::find_if<const LockEntry*>(thread.java.locks.base + 1, end, is_own);
  end = std::find_if_not(first, end, is_own);
  if (scope_ == nullptr) return {first, end};
  // A monitor that it still waits for is counted already.
  for (const InlineScope* outer = scope_; (outer = caller_of(*outer, *code_)) != nullptr;)
    first += std::min<ptrdiff_t>(outer->lock_count, end - first);
  return {first, std::min<size_t>(scope_->lock_count, end - first)};
}

Anchor JavaFrame::caller_anchor() const {
  return {word<uint8_t*>(base_, 0), &word<const uint8_t*>(base_, frame::kReturnAddress)};
}

Method& JavaFrame::method() const {
  return scope_ != nullptr ? *scope_->method : *word<Meta<Method>>(base_, frame::kMethod);
}

Value JavaFrame::local(FrameSlot slot) const { return word<Value>(base_, frame::slot_offset(slot)); }

bool JavaFrame::is_compiled() const { return ijen::is_compiled(code_->kind()); }

Bci JavaFrame::bci() const {
  switch (code_->kind()) {
    case CodeKind::Optimized: return scope_->bci;
    case CodeKind::Baseline: return site_in(*code_, pc()).bci;
    case CodeKind::Interpreter:
      return static_cast<Bci>(word<const uint8_t*>(base_, frame::kBytecode) - method().code().data());
    default: return kFirstBci;
  }
}

void JavaFrame::visit_references(RefVisitor visit) const {
  if (site_ != nullptr) {
    const OptimizedInfo& info = *code_->optimized_info();
    // Copies, since they only have to be kept alive: the code's own are updated once, elsewhere.
    for (StoredRef object : info.objects) visit(object);
    SiteReader reader = info.reader(*site_);
    for (uint64_t count = reader.number(); count > 0; --count)
      visit(*reinterpret_cast<StoredRef*>(address_of(reader.location(), base_, return_address_)));
    return;
  }
  Method& running = method();
  // A copy, since it only has to be kept alive: the class's own is updated once, elsewhere.
  StoredRef mirror = running.holder->mirror;
  visit(mirror);

  auto visit_slot = [&](FrameSlot slot) { visit(word<StoredRef>(base_, frame::slot_offset(slot))); };
  if (code_->kind() == CodeKind::NativeEntry) return visit_arguments(running, visit_slot);

  const Site& site = site_in(*code_, pc());
  for (int i = 0; i < frame::kSavedRegisters; ++i) {
    if ((site.reference_registers >> i & 1) != 0) visit(*reinterpret_cast<StoredRef*>(return_address_ - 1 - i));
  }
  int depth = site.stack_depth;
  if (!is_compiled()) {
    depth = (frame::slot_offset(frame::operand_slot(*running.info, 0)) - word<int32_t>(base_, frame::kFreeSlot)) /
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
    // Cleared, since a later walk may show it again.
    word<StoredRef>(base_, frame::slot_offset(slot)) = nullptr;
  };
  map.for_each_reference(
      is_compiled() ? Bci{site.bci} : bci(), depth, [&](FrameSlot slot) { return local(slot).as<Bci>(); },
      visit_if_live);
}

const FrameMap& frame_map_of(Method& method) {
  std::atomic<const FrameMap*>& kept = method.extras().frame_map;
  const FrameMap* seen = kept.load(std::memory_order_acquire);
  if (seen != nullptr) return *seen;
  std::unique_ptr<FrameMap> made = FrameMap::analyze(method.file(), *method.info);
  return kept.compare_exchange_strong(seen, made.get()) ? *made.release() : *seen;
}

}  // namespace ijen
