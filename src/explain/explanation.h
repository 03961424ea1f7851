// Turning a fault into words. The VM and the tool share this, so that they say the same.
#pragma once

#include <span>

#include "explain/class_places.h"
#include "explain/records.h"

namespace ijen::explain {

// What the journal knows besides the fault.
struct Surroundings {
  std::span<const LoaderRecord> loaders;  // One record for each.
  std::span<const ClassRecord> classes;   // At least those of the subject's name.
  std::span<const Fault> faults;          // Oldest first.
  ReadResource read;
};

// Some lines that are safe for a terminal. The last starts with "Try:".
std::string explanation_of(const Fault& fault, const Surroundings& surroundings);

// The latest fault that such a throwable comes from, or null.
const Fault* find_fault(std::span<const Fault> faults, std::string_view error, std::string_view message);

}  // namespace ijen::explain
