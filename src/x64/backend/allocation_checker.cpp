#include "x64/backend/allocation_checker.h"

#include <fmt/core.h>

#include <algorithm>

namespace ijen::ir {

void AllocationChecker::start_block(std::span<const Promise> promises) {
  contents_.clear();
  for (const Promise& promise : promises) {
    if (!contents_.emplace(promise.place, promise.value).second && fault_.empty()) {
      fault_ = fmt::format("place {} is promised to two values", promise.place);
    }
  }
}

void AllocationChecker::clobber_registers() {
  contents_.erase(contents_.begin(), contents_.lower_bound(kRegisterCount));
}

void AllocationChecker::forget_references_but(std::span<const Place> told) {
  std::erase_if(contents_, [&](const auto& entry) {
    return entry.second != nullptr && entry.second->type == Type::Ref &&
           std::find(told.begin(), told.end(), entry.first) == told.end();
  });
}

void AllocationChecker::expect(Place place, const Node* value) {
  if (contents_[place] != value && fault_.empty()) fault_ = fmt::format("place {} does not hold %{}", place, value->id);
}

}  // namespace ijen::ir
