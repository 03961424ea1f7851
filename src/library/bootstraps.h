// How the bootstrap methods whose sites the VM links differ between the versions of the JDK, and what steers them.
#pragma once

#include <array>
#include <string_view>

#include "library/version.h"

namespace ijen::known {

// Host$$Lambda$1, and not only Host$$Lambda.
inline bool numbers_lambda_classes() { return jdk_version < 21; }
// Whether the further methods of a lambda have the flag of a bridge.
inline bool marks_lambda_bridges() { return jdk_version >= 25; }
// Whether the types of a lambda's body in java.* are taken to be the boot loader's, without asking the body's loader.
inline bool trusts_reserved_packages() { return jdk_version < 25; }
// Whether StringConcatHelper.prepend takes null for an empty prefix.
inline bool prepends_null_prefixes() { return jdk_version < 25; }
// Whether a record's toString is a concatenation, and not a call of String.format.
inline bool concatenates_records() { return jdk_version >= 21; }
// In JDK 17 they are a preview feature, with other rules.
inline bool has_final_pattern_switches() { return jdk_version >= 21; }

// The JDK reads these as it links its first lambda.
inline std::array<const char*, 2> lambda_properties() {
  return {
      jdk_version < 21 ? "jdk.internal.lambda.dumpProxyClasses" : "jdk.invoke.LambdaMetafactory.dumpProxyClassFiles",
      "jdk.internal.lambda.disableEagerInitialization"};
}

// Whether the property watches or steers the JDK's own linking of call sites.
constexpr bool steers_linking(std::string_view key) {
  return key.starts_with("jdk.internal.lambda.") || key.starts_with("jdk.invoke.") ||
         key.starts_with("java.lang.invoke.");
}

}  // namespace ijen::known
