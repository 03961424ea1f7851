// What the program's weak reads do while the collector clears references beside it.
//
// The marks are final by then, so each weak place is as good as cleared or not. A thread that gets to one before the
// collector does clears it itself. So all references to an object seem to have gone at one moment, that of the pause.
#pragma once

#include "heap/space/reservation.h"

namespace ijen::heap {

class WeakClearing final : public barrier::Clearing {
 public:
  // Soft and weak references go once the strong marking is done. All others go when finalizable objects are marked too.
  enum class Stage : uint8_t { SoftAndWeak, Phantom };

  WeakClearing(const Reservation& memory, Stage stage) : memory_(memory), stage_(stage) {}
  ~WeakClearing() = default;

  void clear_if_dead(const StoredRef* place) override;

 private:
  // Null unless the place is the referent of a Reference that the marking has looked at.
  Ref<> marked_reference_with(const StoredRef* place) const;

  const Reservation& memory_;
  const Stage stage_;
};

}  // namespace ijen::heap
