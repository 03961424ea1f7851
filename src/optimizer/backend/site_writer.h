// Writes down what the frame holds at each site, in the form that code/optimized_info.h gives.
#pragma once

#include <span>
#include <unordered_map>

#include "code/optimized_info.h"
#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

// The processor's back end defines it.
ValueLocation location_of_register(Place reg, bool is_reference);

class SiteWriter {
 public:
  // `object_numbers` maps the broker's numbers to those of the code's table.
  SiteWriter(OptimizedInfo& info, const Function& function, std::span<const int> object_numbers)
      : info_(info), function_(function), object_numbers_(object_numbers) {}

  uint32_t number_of(Class& klass);  // Among the code's classes.
  // The node is a constant, or has one of the site's values.
  ValueLocation location_of(const Site& site, const ir::Node* node);

  // Gives the site's number. Its address is still to be set.
  size_t add(const Site& site, SiteAction action, std::span<const ValueLocation> operands = {});
  // Takes back the site that was added last, if the one with that number says just the same. Gives whether it has.
  bool drop_last_if_like(size_t number);

 private:
  int32_t scope_of(const ir::FrameState* state);
  void write(ValueLocation location) { info_.write_number(location.encoded()); }
  void write_values(const Site& site, std::span<ir::Node* const> nodes);
  void write_virtual_object(const Site& site, const ir::Node& virtual_state);

  OptimizedInfo& info_;
  const Function& function_;
  std::span<const int> object_numbers_;
  std::unordered_map<const ir::FrameState*, int32_t> scopes_;
  std::unordered_map<int64_t, uint32_t> numbers_;
};

}  // namespace ijen::mir
