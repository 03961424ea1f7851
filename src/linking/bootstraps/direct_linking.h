// Linking the call sites that javac writes without running their bootstrap methods.
//
// For a lambda, a string concatenation, a pattern switch or a record's equals, hashCode or toString, the VM writes a
// small hidden class and links the site to a static method of it. That spares the method handles and lambda forms
// through which the JDK gets to the same code. A site that is unusual in any way, or is wrong, is left to its bootstrap
// method.
#pragma once

#include "object/class.h"
#include "object/constant_pool.h"
#include "thread/handle.h"

namespace ijen {

// For an agent that has changed the JDK's own linking.
inline constinit std::atomic<bool> direct_linking_is_closed = false;

// Null for a site that is left to the JDK. The target's class is initialized, and lives as long as `host`.
Throws<Method*> link_directly(Thread& thread, ConstantPool host, PoolIndex call_site, Handle<ObjectArray> appendix_out);

// What the sites of a lambda that captures something call. Reflection does not show it.
inline constexpr std::string_view kLambdaFactoryName = "make lambda";
inline bool is_lambda_factory(const Method& method) {
  return method.holder->has(trait::kHidden) && method.name() == kLambdaFactoryName;
}

}  // namespace ijen
