#include "verify/stack_map.h"

#include <algorithm>

namespace ijen {
namespace {

// The first frame_type of each form.
constexpr int kOneOnStack = 64;
constexpr int kReserved = 128;
constexpr int kOneOnStackExtended = 247;
constexpr int kSameExtended = 251;
constexpr int kFull = 255;

constexpr SlotType::Kind kSimpleTypes[] = {SlotType::Top,
                                           SlotType::Int,
                                           SlotType::Float,
                                           SlotType::Double,
                                           SlotType::Long,
                                           SlotType::Null,
                                           SlotType::UninitializedThis};
constexpr int kObjectTag = 7;
constexpr int kUninitializedTag = 8;

}  // namespace

bool StackMap::read(Bytes attribute, const FrameView& entry) {
  if (attribute.empty()) return true;
  unread_ = attribute;
  frames_.clear();
  stacks_.clear();
  locals_.assign(entry.locals.begin(), entry.locals.end());
  current_ = {0, static_cast<uint32_t>(locals_.size()), 0, 0, entry.this_uninitialized};
  int count = 0;
  if (!read_u2(count)) return false;
  Bci bci{-1};
  for (int label = 0; label < count; ++label) {
    int offset_delta = 0;
    if (!read_frame(offset_delta)) return false;
    bci += offset_delta + 1;
    if (!code_.is_instruction(bci)) return verification_.report.refuse(Fault::FrameOffset);
    code_.set_label(bci, label);
    frames_.push_back(current_);
  }
  return unread_.empty() || verification_.report.refuse(Fault::MapTooLong);
}

bool StackMap::read_frame(int& offset_delta) {
  int form = 0;
  if (!read_u1(form)) return false;
  current_.depth = 0;
  if (form < kReserved) {
    offset_delta = form % kOneOnStack;
    return form < kOneOnStack || read_stack(1);
  }
  if (!read_u2(offset_delta)) return false;
  if (form < kOneOnStackExtended) return verification_.report.refuse(Fault::MapFrameType);
  if (form == kOneOnStackExtended) return read_stack(1);
  if (form < kSameExtended) return chop_locals(kSameExtended - form);
  if (form < kFull) return form == kSameExtended || append_locals(form - kSameExtended);
  current_ = {};
  int count = 0;
  return read_u2(count) && append_locals(count) && read_u2(count) && read_stack(count);
}

bool StackMap::chop_locals(int count) {
  const SlotType* locals = locals_.data() + current_.first_local;
  for (int i = 0; i < count; ++i) {
    if (current_.local_count == 0) return verification_.report.refuse(Fault::FrameSize);
    current_.local_count -= locals[current_.local_count - 1].is_wide_end() ? 2 : 1;
  }
  const SlotType* end = locals + current_.local_count;
  current_.this_uninitialized = std::find(locals, end, SlotType::UninitializedThis) != end;
  return verification_.report.spend(current_.local_count);
}

bool StackMap::append_locals(int count) {
  Report& report = verification_.report;
  const size_t size = locals_.size();
  if (current_.first_local + current_.local_count != size) {
    // The slots that follow belong to an earlier frame.
    if (!report.reserve(current_.local_count) || !report.spend(current_.local_count)) return false;
    locals_.resize(size + current_.local_count);
    std::copy_n(locals_.data() + current_.first_local, current_.local_count, locals_.data() + size);
    current_.first_local = size;
  }
  for (int i = 0; i < count; ++i) {
    if (!read_type(locals_)) return false;
  }
  current_.local_count = locals_.size() - current_.first_local;
  return current_.local_count <= code_.method().max_locals || report.refuse(Fault::FrameSize);
}

bool StackMap::read_stack(int count) {
  current_.first_on_stack = stacks_.size();
  for (int i = 0; i < count; ++i) {
    if (!read_type(stacks_)) return false;
  }
  current_.depth = stacks_.size() - current_.first_on_stack;
  return current_.depth <= code_.method().max_stack || verification_.report.refuse(Fault::FrameSize);
}

bool StackMap::read_type(std::vector<SlotType>& slots) {
  Report& report = verification_.report;
  int tag = 0;
  if (!report.reserve(2) || !read_u1(tag)) return false;
  if (tag < kObjectTag) {
    const SlotType type = kSimpleTypes[tag];
    slots.push_back(type);
    if (type.is_wide()) slots.push_back(type.wide_end());
    current_.this_uninitialized |= type == SlotType::UninitializedThis;
    return true;
  }
  if (tag > kUninitializedTag) return report.refuse(Fault::MapTypeTag);
  int operand = 0;
  if (!read_u2(operand)) return false;
  if (tag == kObjectTag) {
    const auto index = static_cast<PoolIndex>(operand);
    if (verification_.file.tag(index) != Tag::Class) return report.refuse(Fault::MapClassIndex);
    slots.push_back(verification_.types.of_class_entry(index));
    return true;
  }
  if (!code_.is_instruction(Bci{operand}) || code_.at(Bci{operand}).op() != Op::new_)
    return report.refuse(Fault::UninitializedOffset);
  slots.push_back(SlotType::uninitialized(Bci{operand}));
  return true;
}

bool StackMap::read_u1(int& value) {
  if (unread_.empty()) return verification_.report.refuse(Fault::MapTooShort);
  value = unread_[0];
  unread_ = unread_.subspan(1);
  return true;
}

bool StackMap::read_u2(int& value) {
  if (unread_.size() < 2) return verification_.report.refuse(Fault::MapTooShort);
  value = load_big16(unread_.data());
  unread_ = unread_.subspan(2);
  return true;
}

}  // namespace ijen
