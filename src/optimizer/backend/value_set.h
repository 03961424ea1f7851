// A set of the machine IR's values. Each operation takes constant time, and going through it takes time only for its
// members.
#pragma once

#include <vector>

#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

class ValueSet {
 public:
  explicit ValueSet(const Function& function) : indexes_(function.values.size()) {}

  bool has(ValueId value) const { return indexes_[value] < members_.size() && members_[indexes_[value]] == value; }

  // It must not be a member.
  void add(ValueId value) {
    indexes_[value] = members_.size();
    members_.push_back(value);
  }

  // It must be a member. The last one takes its place.
  void remove(ValueId value) {
    const ValueId last = members_.back();
    members_[indexes_[value]] = last;
    indexes_[last] = indexes_[value];
    members_.pop_back();
  }

  void clear() { members_.clear(); }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }

 private:
  std::vector<ValueId> members_;
  std::vector<uint32_t> indexes_;  // By value. That of any other than a member means nothing.
};

}  // namespace ijen::mir
