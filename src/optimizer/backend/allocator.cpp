#include "optimizer/backend/allocator.h"

#include "optimizer/backend/assigner.h"
#include "optimizer/backend/liveness.h"
#include "optimizer/backend/moves.h"
#include "optimizer/backend/slots.h"
#include "optimizer/backend/spill_stores.h"

namespace ijen::mir {

void allocate_registers(Function& function, const ir::Layout& layout, const RegisterFile& file) {
  const Liveness liveness(function, layout);
  if (function.graph.budget.overdraft() != nullptr) return;
  const Assignment assignment = Assigner(function, layout, liveness, file).run();
  const SpillStores stores(function, assignment.spills);
  lay_out_slots(function, liveness);
  complete_moves(function, file, assignment, stores);
}

}  // namespace ijen::mir
