#include "templates/tier.h"

namespace ijen::codegen {

Tier::Tier(CodeBuffer& buffer, Address stack_bottom)
    : as(buffer, [this](std::function<void()> write) { return defer(std::move(write)); }), stack(as, stack_bottom) {}

Tier::SiteState Tier::state() const {
  return deferred_state_ ? *deferred_state_ : SiteState{bci_, stack.depth_in_frame(), stack.reference_registers()};
}

Label Tier::defer(std::function<void()> write) {
  return deferred_.emplace_back(Deferred{as.new_label(), state(), std::move(write)}).entry;
}

Label Tier::defer_call(Stub stub, Label resume) {
  return defer([this, stub, resume] {
    call_vm(stub);
    as.jump(resume);
  });
}

Label Tier::defer_throw(Stub stub) {
  return defer([this, stub] { call_vm(stub); });
}

void Tier::write_deferred() {
  for (const Deferred& deferred : deferred_) {
    as.bind(deferred.entry);
    deferred_state_ = deferred.state;
    deferred.write();
  }
  deferred_state_.reset();
  deferred_.clear();
}

void Tier::record_site(uint32_t return_position, bool operands_are_settled) {
  const SiteState now = state();
  sites_.push_back({return_position, now.reference_registers, operands_are_settled, now.bci,
                    static_cast<uint16_t>(now.depth_in_frame)});
}

void Tier::call_vm(Stub stub) {
  before_call(state());
  as.call_stub(stub);
  record_site(as.position());
}

}  // namespace ijen::codegen
