// What the VM knows of the JDK by name, apart from the rows of table.def and the packages of packages.h.
#pragma once

#include <string_view>

#include "library/table.h"

namespace ijen::known {

// JVMS 2.9.3, by the names in a class file.
bool is_signature_polymorphic(std::string_view holder, std::string_view name);

// The frames that a walk for the access context stops at, and whose arguments it reads.
constexpr bool executes_privileged(KnownMethod id) {
  return id == KnownMethod::AccessController_executePrivileged_action ||
         id == KnownMethod::AccessController_executePrivileged_throwing;
}

// A private method that serialization looks for in any class.
struct SerializationHook {
  std::string_view name;
  std::string_view descriptor;
};
inline constexpr SerializationHook kWriteObject{"writeObject", "(Ljava/io/ObjectOutputStream;)V"};
inline constexpr SerializationHook kReadObject{"readObject", "(Ljava/io/ObjectInputStream;)V"};
inline constexpr SerializationHook kWriteReplace{"writeReplace", "()Ljava/lang/Object;"};

// The VM hands these names to the management library, which makes the permissions.
inline constexpr char kManagementPermission[] = "java.lang.management.ManagementPermission";
inline constexpr char kPropertyPermission[] = "java.util.PropertyPermission";

// System properties that are private to a class of the JDK.
inline constexpr char kBootLibraryPathProperty[] = "sun.boot.library.path";
inline constexpr char kBootClassPathAppendProperty[] = "jdk.boot.class.path.append";
inline constexpr char kClassPathDebugProperty[] = "sun.misc.URLClassPath.debug";
inline constexpr char kIntegerCacheProperty[] = "java.lang.Integer.IntegerCache.high";
inline constexpr char kDirectMemoryProperty[] = "sun.nio.MaxDirectMemorySize";
inline constexpr char kUnsafeMemoryAccessProperty[] = "sun.misc.unsafe.memory.access";
// The start of the keys that configure the JMX agent.
inline constexpr char kJmxAgentProperties[] = "com.sun.management";

}  // namespace ijen::known
