// What the direct linkers of direct_linking.h share, and the linkers themselves.
#pragma once

#include <vector>

#include "classfile/class_writer.h"
#include "library/jvms.h"
#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// A method descriptor with its classes loaded.
struct Signature {
  std::string_view descriptor;
  std::vector<Class*> parameters;
  Class* result = nullptr;

  int parameter_slots() const;
};

// A static argument, resolved as far as it can be without making an object.
struct StaticArgument {
  PoolIndex index;
  Tag tag;
  Class* klass = nullptr;    // Of a Class, or the one that a MethodHandle names.
  Signature signature;       // Of a MethodType or a MethodHandle; a field's has only a result.
  Method* method = nullptr;  // Of a MethodHandle to a method.
};

// All that JVMS 5.4.3.6 resolves before it calls the bootstrap method.
struct ResolvedSite {
  Class& host;
  const ClassFile& file;  // The version of the host that has the site.
  Name name;
  Signature signature;
  std::vector<StaticArgument> arguments;
};

// Leaves room for what generated code adds, within the limit of 255.
inline constexpr int kMostSiteSlots = 200;

// A class with branches has this version, since the writer makes no stack map frames.
inline constexpr uint16_t kLastVersionWithoutFrames = 49;

// The marks in the recipe of a concatenation.
inline constexpr char kRecipeParameter = 1, kRecipeConstant = 2;

// With Object for any reference, so that it makes no loader load a class.
inline std::string erased_descriptor(BasicType type) {
  return is_primitive(type) ? std::string(1, descriptor_letter(type)) : std::string(jvms::kObjectDescriptor);
}

// Whether the entry is a MethodHandle that names this static method, by a reference with that tag.
bool is_handle_of(const ClassFile& file, PoolIndex index, KnownMethod method, Tag method_tag = Tag::MethodRef);

// Says why in -Xlog:cache.
std::nullptr_t leave_to_jdk(const ResolvedSite& site, std::string_view reason);

// A linked hidden class in the host's nest, or null if it cannot be defined. `name` is what programs see; the name
// in the class file need not change from run to run, and so the run cache knows the class again.
Throws<Class*> define_nestmate(Thread& thread, Class& host, ClassWriter& writer, std::string_view name);

Throws<Method*> link_lambda(Thread& thread, const ResolvedSite& site, bool is_alternate,
                            Handle<ObjectArray> appendix_out);
Throws<Method*> link_concatenation(Thread& thread, const ResolvedSite& site);
Throws<Method*> link_record_method(Thread& thread, const ResolvedSite& site);
Throws<Method*> link_switch(Thread& thread, const ResolvedSite& site, bool is_of_enum);
// Whether the entry is a dynamic constant for a constant of an enum, as javac writes it.
bool is_enum_label(const ClassFile& file, PoolIndex index);

}  // namespace ijen
