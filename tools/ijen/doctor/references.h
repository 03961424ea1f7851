// Resolving (JVMS 5.4.3) all that bytecode uses, with the checks of each instruction.
#pragma once

#include <map>

#include "classfile/bytecodes.h"
#include "ijen/doctor/types.h"

namespace ijen::doctor {

// Both take a class of the class path that has loaded.
class References {
 public:
  explicit References(Types& types) : types_(types) {}

  void check_code(const Type& type);
  // After all code: whether each call that an instance could receive selects a method (JVMS 5.4.6). A class may lack a
  // method that nobody calls.
  void check_as_receiver(const Type& type);

 private:
  void check_instruction(const Site& site, const Instruction& instruction);
  void check_constant(const Site& site, PoolIndex index);
  void check_descriptor(const Site& site, std::string_view descriptor);
  void check_field(const Site& site, PoolIndex index, RefKind kind);
  void check_method(const Site& site, PoolIndex index, RefKind kind);
  void check_special_call(const Site& site, const Type& referenced, Method& resolved);
  void report_abstract_super(const Site& site, const Method& selected);
  void check_calls_through(const Class& referenced, const Type& receiver);

  // Gives Object for an array, whose members are Object's.
  const Type* resolve_class(const Site& site, Name name);
  template <class Member>
  bool check_use(const Site& site, const Type& referenced, const Member& member, bool wants_static);
  const Class& nest_host_of(const Class& klass);

  Types& types_;
  // For each class that calls name, the methods that they resolve to, with the first such call.
  std::unordered_map<const Class*, std::map<Method*, Site>> calls_;
  // Bridges that call an abstract method through super, and that method. javac makes such bridges in abstract classes,
  // where they are harmless as long as subclasses override them.
  std::multimap<const Class*, std::pair<Site, const Method*>> doomed_bridges_;
};

}  // namespace ijen::doctor
