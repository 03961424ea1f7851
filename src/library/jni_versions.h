// The versions of JNI. They are numbers here, since the jni.h that the VM is compiled with may be an older JDK's.
#pragma once

#include <algorithm>
#include <cstdint>

#include "library/version.h"

namespace ijen::known {

inline constexpr int32_t kJni1_1 = 0x1'0001;
// From Java 9 on, a version is named after the release that brought it.
constexpr int32_t jni_of_release(int release) { return release << 16; }

inline int32_t newest_jni_version() {
  if (jdk_version >= 25) return jni_of_release(24);
  return jni_of_release(jdk_version >= 21 ? 21 : 10);
}

inline bool is_supported_jni_version(int32_t version) {
  constexpr int32_t kAll[] = {
      kJni1_1,           0x1'0002,           0x1'0004,           0x1'0006,           0x1'0008,
      jni_of_release(9), jni_of_release(10), jni_of_release(19), jni_of_release(20), jni_of_release(21),
      jni_of_release(24)};
  return version <= newest_jni_version() && std::ranges::count(kAll, version) != 0;
}

}  // namespace ijen::known
