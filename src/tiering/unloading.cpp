#include "tiering/unloading.h"

#include "baseline/compiled_methods.h"
#include "optimizer/profile/class_marks.h"
#include "tiering/cached/saved_profiles.h"
#include "tiering/cached/versions.h"
#include "tiering/compiler_thread.h"
#include "tiering/installed/optimized_code.h"
#include "tiering/reoptimizer.h"

namespace ijen {

void forget_dead_classes() {
  forget_requests_of_dead_classes();
  forget_reoptimizations_of_dead_classes();
  forget_marks_of_dead_classes();
  forget_profiles_of_dead_classes();
  forget_versions_of_dead_classes();
  // Optimized code first, since its methods fall back on their baseline code.
  free_optimized_code_of_dead_classes();
  free_baseline_code_of_dead_classes();
}

}  // namespace ijen
