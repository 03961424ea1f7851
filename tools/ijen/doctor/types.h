// Loading (JVMS 5.3.5) without a running VM.
//
// The classes are the VM's own structures, less their mirrors, so its lookup, selection and access rules work on them.
// One loader stands for all, which changes nothing since the JDK and the class path never share a package.
#pragma once

#include <unordered_map>

#include "classfile/parser.h"
#include "ijen/doctor/class_path.h"
#include "ijen/doctor/jdk.h"
#include "ijen/doctor/report.h"
#include "object/class.h"

namespace ijen::doctor {

// What comes of asking for a name.
struct Type {
  Name name;
  Class* klass = nullptr;  // Null if it cannot be loaded. If it has a file, the reason has been reported.
  OwnedClassFile file;
  const Place* place = nullptr;  // Null for the JDK's, and for one that is nowhere.
  const Jdk::Package* jdk_package = nullptr;
  bool is_found = false;
  bool is_asked_for = false;
  bool is_loading = false;

  std::string origin() const { return place != nullptr ? place->title() : "module " + jdk_package->module; }
};

// Where a reference is made: in an instruction, or with no method in the class's own definition.
struct Site {
  const Type* type;
  const MethodInfo* method = nullptr;
  Bci bci{-1};

  std::string text() const;
};

class Types {
 public:
  Types(const Jdk& jdk, const ClassPath& path, Report& report);

  // The name is not an array's, and outlives this.
  const Type& load(Name name);
  // The class path's classes that have loaded so far.
  const std::vector<const Type*>& loaded() const { return loaded_; }
  // Whether it is nested, not public, and unknown to its outer class, which then is of another version.
  bool is_left_over(Name name);
  // JVMS 5.4.3.1. Null after a failure, which is reported.
  const Type* resolve(const Site& site, Name name);
  bool is_forgiven(const Type& from, const Class& target);

  // Reports that the site would throw an error because of `culprit`, with what the copies that it hides have to offer.
  void fail(const Site& site, const char* error, std::string subject, std::string problem, const Type& culprit,
            const MemberRef* missing = nullptr);

 private:
  Type& find(Name name);
  void parse(Type& type);
  void define(Type& type);
  bool check_supertype(const Type& type, const Class& draft, const Type& supertype, bool is_superclass);
  void report_missing(const Site& site, const Type& missing);
  void report_internal(const Site& site, const Type& target);
  void hint_at_copies(const Type& culprit, const MemberRef* missing, std::vector<std::string>& hints);
  const Place* find_library_of(Name missing) const;

  const Jdk& jdk_;
  const ClassPath& path_;
  Report& report_;
  Arena arena_;
  std::unordered_map<Name, Type, Name::Hash> types_;
  std::unordered_map<std::string_view, const Place*> libraries_;  // The first place that has each package.
  std::vector<const Type*> loaded_;
  int depth_ = 0;
};

}  // namespace ijen::doctor
