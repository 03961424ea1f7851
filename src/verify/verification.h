// What all parts of a verifier share while they work on one class.
#pragma once

#include "verify/report.h"
#include "verify/subtyping.h"
#include "verify/types.h"

namespace ijen {

struct Verification {
  Verification(const ClassFile& class_file, ClassOracle& class_oracle, Name own_name, Dialect rules)
      : file(class_file),
        oracle(class_oracle),
        dialect(rules),
        report(file, dialect),
        types(file, own_name.empty() ? file.name() : own_name, report),
        subtyping(dialect, types, oracle, report) {}
  Verification(const Verification&) = delete;
  Verification& operator=(const Verification&) = delete;

  bool infers() const { return dialect == Dialect::Inference; }

  const ClassFile& file;
  ClassOracle& oracle;
  const Dialect dialect;
  Report report;
  TypeTable types;
  Subtyping subtyping;
};

// Each goes through the methods until one fails. The verdict is in the report.
void check_types(Verification& verification);  // JVMS 4.10.1
void infer_types(Verification& verification);  // JVMS 4.10.2

}  // namespace ijen
