// Bytecode verification (JVMS 4.9 and 4.10): by type checking from version 50, by type inference before.
#pragma once

#include <optional>
#include <string>

#include "classfile/class_file.h"

namespace ijen {

// What the verifier may ask about other classes. Each question can load a class through the loader of the class being
// verified, whose own name stands for itself. An empty answer means that loading failed; verification then stops.
class ClassOracle {
 public:
  struct Facts {
    bool is_interface;
    Name super_name;  // Empty for Object. Stays valid while the verifier runs.
  };

  virtual std::optional<Facts> facts(Name class_name) = 0;
  // Whether `ancestor` is the name of the class itself or of one of its superclasses. Does not load `ancestor`.
  virtual std::optional<bool> extends(Name class_name, Name ancestor) = 0;
  // The nearest class that both extend. The name stays valid while the verifier runs.
  virtual std::optional<Name> common_superclass(Name first, Name second) = 0;
  // Whether `holder` names a superclass of the class being verified, and the member found from there is protected and
  // declared in another run-time package (JVMS 4.10.1.8).
  virtual bool is_protected_elsewhere(Name holder, Name name, Name descriptor, bool is_method) = 0;

 protected:
  ~ClassOracle() = default;
};

struct VerifyFailure {
  enum class Kind {
    Verify,
    ClassFormat,
    TooLarge,      // Past a limit on time or memory; report.h has the figures.
    OracleFailed,  // The oracle knows why.
  };
  Kind kind;
  std::string message;
};

// A hidden class gives its `own_name`. Only the entry this_class means it, and the name in its file means a namesake.
std::optional<VerifyFailure> verify_class(const ClassFile& file, ClassOracle& oracle, Name own_name = {});
// Ignores stack maps whatever the version, so that inference can be tried on any class.
std::optional<VerifyFailure> verify_class_by_inference(const ClassFile& file, ClassOracle& oracle, Name own_name = {});

}  // namespace ijen
