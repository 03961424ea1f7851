// Keeping each lambda's body under its name across a redefinition that may add and remove methods.
//
// javac numbers the bodies, so one new lambda shifts the names of the later ones, and a lambda object that exists would
// run another's code. Here a body of the new file takes the name of the old body that it continues: one in the same
// method with the same code, or else the one in its place, if all the changed ones keep their places. Any other
// body gets a name that no version has had. An object whose lambda is gone then throws NoSuchMethodError.
//
// Other bodies must keep their names: streams hold those of serializable lambdas, and Kotlin and Scala have schemes of
// their own. A redefinition that would hand such a name to another lambda is refused.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loading/version_checks.h"
#include "object/class.h"

namespace ijen {

struct LastingNames {
  std::optional<std::vector<uint8_t>> class_file = {};  // Nothing if no name changes, or if it is malformed.
  VersionFault fault = VersionFault::None;
  std::string complaint = {};
};

LastingNames with_lasting_lambda_names(const Class& klass, Bytes class_file);

}  // namespace ijen
