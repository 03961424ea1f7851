// Which methods may have intrinsics in this run.
#include <algorithm>

#include "base/flags.h"
#include "base/text.h"
#include "intrinsics/intrinsics.h"
#include "loading/replaced_methods.h"

namespace ijen {
namespace {

// Rows hold their text, so that the table needs no relocation when libjvm.so is loaded.
struct IntrinsicName {
  char name[40];
  char holder[48];
  char method[24];
  char descriptor[8];

  bool covers(const Method& candidate) const {
    return matches(holder, candidate.holder->name.text()) && matches(method, candidate.name().text()) &&
           candidate.descriptor().text().starts_with(descriptor);
  }
};

constexpr IntrinsicName kIntrinsicNames[] = {
#define NAME(name, holder, method, descriptor) {name, holder, method, descriptor},
#include "intrinsics/intrinsic_names.def"
#undef NAME
};

bool is_disabled_by_flags(const Method& method) {
  // As an ordinary method it would be inlined, and then keep nothing alive.
  if (flags.DisableIntrinsic == nullptr || method.name() == "reachabilityFence") return false;
  static const auto* const disabled = new std::vector(split(flags.DisableIntrinsic, ", \n"));
  return std::ranges::any_of(*disabled, [&](std::string_view name) {
    return name == "all" || (name.starts_with('_') && method.name() == name.substr(1)) ||
           std::ranges::any_of(kIntrinsicNames,
                               [&](const IntrinsicName& row) { return name == row.name && row.covers(method); });
  });
}

}  // namespace

bool must_run_its_bytecode(const Method& method) {
  if (method.has_mark(Method::kRewritten | Method::kWatched)) return true;
  if (is_vital_intrinsic(method))
    return method.is_constructor() ? method.holder->has(trait::kRunsObjectConstructor) : !may_take_over(method);
  return !may_take_over(method) || is_disabled_by_flags(method);
}

void forget_disabled_intrinsics() {
  if (flags.DisableIntrinsic == nullptr) return;
  forget_entries_of_replaced_methods(
      [](JdkWork /*work*/, const Method& method) { return is_disabled_by_flags(method); });
}

}  // namespace ijen
