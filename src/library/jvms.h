// The few names that the JVMS itself gives, and that every JDK therefore has. The names <init> and <clinit> are part of
// the format of class files, and are written where they are needed.
#pragma once

#include <string_view>

namespace ijen::jvms {

inline constexpr std::string_view kObject = "java/lang/Object";
inline constexpr std::string_view kObjectDescriptor = "Ljava/lang/Object;";
inline constexpr std::string_view kStringDescriptor = "Ljava/lang/String;";
// The descriptor of a class's initializer, and of Object's constructor.
inline constexpr std::string_view kTakesAndGivesNothing = "()V";

}  // namespace ijen::jvms
