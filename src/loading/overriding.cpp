#include "loading/overriding.h"

#include "loading/client.h"

namespace ijen {

// Only the nearest namesake, since linking that one has marked the next. Packages are ignored, which is safe.
void mark_overridden_methods(Thread& thread, Class& klass) {
  if (klass.is_interface()) return;
  for (const Method& method : klass.methods()) {
    if (method.is(acc::kStatic | acc::kPrivate) || method.is_constructor()) continue;
    const Name name = method.name();
    const Name descriptor = method.descriptor();
    for (const Class* ancestor = klass.super; ancestor != nullptr; ancestor = ancestor->super) {
      Method* namesake = ancestor->declared_method(name, descriptor);
      if (namesake == nullptr || namesake->is(acc::kStatic | acc::kPrivate)) continue;
      // Nearly every class overrides some method of Object, and all threads would fight over writing its marks.
      if ((namesake->marks & (Method::kOverridden | Method::kAssumedFinal)) == Method::kOverridden) break;
      if ((namesake->marks.fetch_or(Method::kOverridden) & Method::kAssumedFinal) != 0)
        loading_client->assumed_final_is_overridden(thread, *namesake);
      break;
    }
  }
}

}  // namespace ijen
