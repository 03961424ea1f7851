#include "x64/backend/literals.h"

#include <algorithm>
#include <bit>

#include "code/code.h"

namespace ijen::x64 {

Address Literal::get() const {
  const uint8_t* start = is_object_ ? pool_->table_start_ : pool_->numbers_start_;
  return Xbyak::AddressFrame(8 * size_)[rip + (start + offset_)];
}

Literals::Literals(const std::vector<bool>& kept_objects) : object_numbers_(kept_objects.size(), -1) {
  for (size_t number = 0; number < kept_objects.size(); ++number) {
    if (kept_objects[number]) add_object(number);
  }
}

Literal Literals::add_object(size_t number) {
  if (object_numbers_[number] < 0) {
    object_numbers_[number] = static_cast<int>(table_.size());
    table_.push_back(static_cast<int>(number));
  }
  return {*this, true, static_cast<uint32_t>(object_numbers_[number] * sizeof(StoredRef)), sizeof(StoredRef)};
}

Literal Literals::add(std::span<const uint8_t> bytes) {
  const size_t alignment = std::min(bytes.size(), alignof(Code));
  alignment_ = std::max(alignment_, alignment);
  size_t offset = 0;
  while (offset + bytes.size() <= numbers_.size() && !std::equal(bytes.begin(), bytes.end(), &numbers_[offset]))
    offset += alignment;
  if (offset + bytes.size() > numbers_.size()) {
    offset = align_up(numbers_.size(), alignment);
    numbers_.resize(offset);
    numbers_.insert(numbers_.end(), bytes.begin(), bytes.end());
  }
  return {*this, false, static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes.size())};
}

Literal Literals::add(const ir::Node& constant) {
  if (constant.is(ir::Op::Object)) return add_object(constant.value);
  const auto bytes = std::bit_cast<std::array<uint8_t, sizeof constant.value>>(constant.value);
  return add(std::span(bytes).first(bits_in(constant.type) / 8));
}

void Literals::write(Assembler& as) {
  constexpr size_t kEntryAlignment = 16;
  table_start_ = as.getCurr();
  for (size_t i = 0; i < table_.size(); ++i) as.dd(0);
  as.align(alignment_);
  numbers_start_ = as.getCurr();
  as.db(numbers_.data(), numbers_.size());
  as.align(kEntryAlignment);
}

}  // namespace ijen::x64
