// The packages and families of the JDK's classes that the VM treats in a special way.
//
// Names have slashes, unless a function says otherwise. Nothing here asks which loader has defined a class.
#pragma once

#include <string_view>

namespace ijen::packages {

inline constexpr std::string_view kJavaLang = "java/lang";

// Only the JDK's own loaders may define a class whose name starts so. Such a name means the same class to every loader.
constexpr bool is_reserved(std::string_view name) { return name.starts_with("java/"); }
constexpr bool is_reserved_package(std::string_view package) { return package == "java" || is_reserved(package); }

// A security manager guards these by default.
constexpr bool is_restricted(std::string_view class_name) { return class_name.starts_with("sun/"); }

// Method handles, variable handles and the atomic field updaters, which are fast only if their fields are constants.
constexpr bool is_of_handles(std::string_view package, std::string_view class_name) {
  return package == "java/lang/invoke" || package.starts_with("sun/invoke") || class_name.ends_with("FieldUpdaterImpl");
}

// Memory segments, their layouts and vectors, whose checks fold away if their fields are constants.
constexpr bool is_of_segments_or_vectors(std::string_view package) {
  return package == "java/lang/foreign" || package.starts_with("jdk/internal/foreign") ||
         package == "jdk/incubator/foreign" || package == "jdk/incubator/vector" || package == "jdk/internal/vm/vector";
}

// Nothing changes the final instance fields of these, not even through reflection.
constexpr bool has_trusted_finals(std::string_view package, std::string_view class_name) {
  return package == kJavaLang || package == "jdk/internal/reflect" || is_of_handles(package, class_name) ||
         is_of_segments_or_vectors(package);
}

// The JDK's bootstrap methods, and the code that leads to them.
constexpr bool links_call_sites(std::string_view package) {
  return package == "java/lang/invoke" || package == "java/lang/runtime";
}

// The helpers of the JDK's class loaders.
constexpr bool helps_loaders(std::string_view class_name) {
  return class_name.starts_with("jdk/internal/loader/") || class_name.starts_with("java/net/URLClassLoader$");
}

// Whether the JDK may have a class or a package of this name or below it. The name has dots.
constexpr bool may_be_of_jdk(std::string_view name) {
  const std::string_view root = name.substr(0, name.find('.'));
  return root == "java" || root == "javax" || root == "jdk" || root == "sun" || name == "com" ||
         name.starts_with("com.sun");
}

// The packages of Java EE and CORBA, which Java 11 removed. The name has dots.
constexpr bool has_left_the_jdk(std::string_view class_name) {
  return class_name.starts_with("javax.activation.") || class_name.starts_with("javax.jws.") ||
         class_name.starts_with("javax.xml.bind.") || class_name.starts_with("javax.xml.soap.") ||
         class_name.starts_with("javax.xml.ws.") || class_name.starts_with("org.omg.");
}

// Libraries that have nothing to do with each other put classes into these.
constexpr bool is_shared_by_libraries(std::string_view package) {
  return package.empty() || package == "javax/annotation";
}

}  // namespace ijen::packages
