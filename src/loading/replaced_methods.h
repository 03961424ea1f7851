// Whether the VM may do the work of some of the JDK's methods: the loaders' short cut, direct linking and intrinsics.
//
// The VM's version is right only for the code that it was written against. So it compares a digest of that code with
// those that it knows, and *stands down* if an update, a patch or an agent has changed it: the JDK's own code then
// runs. The verdicts on lib/modules come with the boot image. Without one, each is reached when it is first needed, and
// the run cache keeps it.
#pragma once

#include <iterator>
#include <optional>
#include <span>

#include "object/class.h"

namespace ijen {

class ModuleImage;

enum class JdkWork : uint8_t {
#define WORK(id, description) id,
#define METHODS(work, holder, names, versions)
#include "library/replaced_methods.def"
#undef WORK
#undef METHODS
  Count
};

// A row of library/replaced_methods.def.
struct ReplacedMethods {
  JdkWork work;
  KnownClass holder;
  known::Versions versions;
  std::string_view names;

  bool has(std::string_view method_name) const;
  uint64_t digest_in(const ClassFile& file) const;
  std::optional<uint64_t> digest_in(const ModuleImage& modules) const;  // Nothing if the class is missing.
};
std::span<const ReplacedMethods> replaced_methods_of_all_versions();

// The rows for the version of the JDK that the VM runs, for a range-based loop. It is its own iterator.
class RowsOfThisVersion {
 public:
  explicit RowsOfThisVersion(std::span<const ReplacedMethods> rows) : rest_(rows) {
    while (!rest_.empty() && !rest_.front().versions.contain(known::jdk_version)) rest_ = rest_.subspan(1);
  }

  RowsOfThisVersion begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return rest_.empty(); }
  const ReplacedMethods& operator*() const { return rest_.front(); }
  void operator++() { *this = RowsOfThisVersion(rest_.subspan(1)); }

 private:
  std::span<const ReplacedMethods> rest_;
};
inline RowsOfThisVersion replaced_methods() { return RowsOfThisVersion(replaced_methods_of_all_versions()); }

// Code that is known only in another version does not count, since the VM's own work may depend on the version.
bool is_known_code(uint64_t digest);

// None of these reaches a safepoint.
bool may_take_over(JdkWork work);
bool may_take_over(const Method& method);
// For the boot image.
void judge_all_replaced_methods();
// For a class whose file is not that of lib/modules: before its first call, or as it is redefined.
void judge_changed_class(const Class& klass);
// Makes those loaded methods of the table that pass the test choose their entries again.
void forget_entries_of_replaced_methods(FunctionRef<bool(JdkWork, const Method&)> is_wanted);

}  // namespace ijen
