#include "thread/stack_walk.h"

#include "base/fatal.h"
#include "classfile/descriptor.h"
#include "code/code.h"
#include "code/frame_layout.h"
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

void visit_arguments(const Method& method, FunctionRef<void(int)> visit) {
  int slot = 0;
  if (!method.is_static()) visit(slot++);
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    if (type == BasicType::Reference) visit(slot);
    slot += slot_count(type);
  }
}

}  // namespace

JavaFrame::JavaFrame(Anchor anchor) {
  for (; anchor.frame != nullptr; anchor = word<Anchor>(anchor.frame, frame::kSavedAnchor)) {
    code_ = Code::containing(*anchor.return_address);
    if (code_->kind() != CodeKind::CallStub) break;
  }
  base_ = anchor.frame;
  return_address_ = anchor.return_address;
}

Anchor JavaFrame::caller_anchor() const {
  return {word<uint8_t*>(base_, 0), &word<const uint8_t*>(base_, frame::kReturnAddress)};
}

Method& JavaFrame::method() const { return *word<Meta<Method>>(base_, frame::kMethod); }

Value JavaFrame::local(int index) const { return word<Value>(base_, frame::slot_offset(index)); }

bool JavaFrame::is_compiled() const { return code_->kind() == CodeKind::Baseline; }

Bci JavaFrame::bci() const {
  switch (code_->kind()) {
    case CodeKind::Baseline: return site_in(*code_, pc()).bci;
    case CodeKind::Interpreter:
      return static_cast<Bci>(word<const uint8_t*>(base_, frame::kBytecode) - method().code().data());
    default: return 0;
  }
}

void JavaFrame::visit_references(RefVisitor visit) const {
  Method& running = method();
  // A copy, since it only has to be kept alive: the class's own is updated once, elsewhere.
  Ref<> mirror = running.holder->mirror;
  visit(mirror);

  auto visit_slot = [&](int slot) { visit(word<Ref<>>(base_, frame::slot_offset(slot))); };
  if (code_->kind() == CodeKind::NativeEntry) return visit_arguments(running, visit_slot);

  const Site& site = site_in(*code_, pc());
  for (int i = 0; i < frame::kSavedRegisters; ++i) {
    if ((site.reference_registers >> i & 1) != 0) visit(*reinterpret_cast<Ref<>*>(return_address_ - 1 - i));
  }
  int depth = site.stack_depth;
  if (!is_compiled()) {
    depth = (frame::slot_offset(running.info->max_locals) - word<int32_t>(base_, frame::kFreeSlot)) / frame::kSlotSize;
  }
  frame_map_of(running).for_each_reference(
      is_compiled() ? site.bci : bci(), depth, [&](int slot) { return local(slot).as<Bci>(); }, visit_slot);
}

const FrameMap& frame_map_of(Method& method) {
  std::atomic<const FrameMap*>& kept = method.extras().frame_map;
  const FrameMap* seen = kept.load(std::memory_order_acquire);
  if (seen != nullptr) return *seen;
  std::unique_ptr<FrameMap> made = FrameMap::analyze(*method.holder->file, *method.info);
  return kept.compare_exchange_strong(seen, made.get()) ? *made.release() : *seen;
}

}  // namespace ijen
