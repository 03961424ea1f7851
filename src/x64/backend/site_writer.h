// Writes down what the frame holds at each site, in the form that code/optimized_info.h gives.
#pragma once

#include <unordered_map>

#include "x64/backend/allocator.h"

namespace ijen::ir {

class SiteWriter {
 public:
  // `object_numbers` maps the broker's numbers to those of the code's table.
  SiteWriter(OptimizedInfo& info, Allocator& allocator, std::span<const int> object_numbers)
      : info_(info), allocator_(allocator), object_numbers_(object_numbers) {}

  uint32_t number_of(Class& klass);  // Among the code's classes.
  ValueLocation location_of(const Node* value);
  static ValueLocation location_of(Place place, bool is_reference);

  // As things are now. Gives the site's number; its address is still to be set. A deoptimization that is just like the
  // one before may be given that one's number.
  size_t add(const Node& node, SiteAction action, std::span<const ValueLocation> operands = {}, bool may_share = false);

 private:
  int32_t scope_of(const FrameState* state);
  void write(ValueLocation location) { info_.write_number(location.encoded()); }
  void write_values(std::span<Node* const> values);

  OptimizedInfo& info_;
  Allocator& allocator_;
  std::span<const int> object_numbers_;
  std::span<Node*> virtual_states_;
  std::unordered_map<const FrameState*, int32_t> scopes_;
  std::unordered_map<int64_t, uint32_t> numbers_;
  bool last_may_share_ = false;
};

}  // namespace ijen::ir
