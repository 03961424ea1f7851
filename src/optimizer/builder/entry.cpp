// Building the entry of the compiled code. That is the start of the method, or for on-stack replacement (OSR) a loop in
// which a frame of baseline code hands over its locals.
#include <algorithm>

#include "classfile/descriptor.h"
#include "object/observer.h"
#include "optimizer/builder/method_builder.h"
#include "runtime/variables.h"

namespace ijen::ir {
namespace {

// From the letter with which the instructions for a local begin.
Type type_of_local(char kind) {
  switch (kind) {
    case 'i': return Type::Int;
    case 'l': return Type::Long;
    case 'f': return Type::Float;
    case 'd': return Type::Double;
    case 'a': return Type::Ref;
    default: return Type::Void;
  }
}

Bci entry_bci_of(const OptimizeRequest& request) { return request.is_osr() ? request.osr_bci : kFirstBci; }

}  // namespace

Node* MethodBuilder::receive(Op op, int slot, Type type) {
  Node* value = append(graph_.make(op, type));
  value->value = slot;
  path_.slots[slot] = value;
  return value;
}

void MethodBuilder::receive_parameters() {
  int slot = 0;
  if (!method_.is_static()) {
    Node* receiver = receive(Op::Parameter, slot++, Type::Ref);
    receiver->known = {
        .klass = holder_.is_interface() ? nullptr : &holder_, .exact = holder_.is(acc::kFinal), .non_null = true};
  }
  for (const std::string_view parameter : Parameters(method_.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    Node* value = receive(Op::Parameter, slot, ir::type_of(type));
    value->known = declared_type(holder_, method_.info->descriptor, parameter);
    slot += slot_count(type);
  }
}

void MethodBuilder::receive_osr_locals(Bci osr_bci) {
  for (FrameSlot local{0}; local < local_count_; ++local) {
    if (flow_.live_at(osr_bci)[local]) receive(Op::OsrLocal, local, type_of_local(flow_.kind_of_local(osr_bci, local)));
  }
  if (!code_is_debuggable) return;
  for_each_visible_local(method_, osr_bci, [&](FrameSlot local, BasicType type) {
    if (path_.slots[local] != nullptr) return;
    // The table of variables is not verified, so it must not make a reference of a number.
    const bool is_truthful = (type == BasicType::Reference) == holds_reference(method_, osr_bci, local);
    if (is_truthful) receive(Op::OsrLocal, local, ir::type_of(type));
  });
}

void MethodBuilder::build_entry() {
  const OptimizeRequest& request = compilation_.request;
  path_.block = graph_.new_block(1);
  path_.slots.resize(local_count_);
  if (request.is_osr()) {
    receive_osr_locals(request.osr_bci);
    path_.locks.resize(request.osr_locks);
  } else {
    receive_parameters();
  }
  Node* entry_check = append(graph_.make(Op::EntryCheck, Type::Void));
  entry_check->state = make_state(entry_bci_of(request), path_.slots);
  if (request.is_osr() || !is_synchronized()) return;
  // If the entry check deoptimizes, the VM takes the lock. So it needs the receiver even if the code does not.
  if (!method_.is_static()) entry_check->state->values[0] = path_.slots[0];
  lock_method();
}

void MethodBuilder::build_root(Compilation& compilation) {
  Method& method = *compilation.request.method;
  const BytecodeFlow flow(*method.holder->file, *method.info, entry_bci_of(compilation.request));
  MethodBuilder builder(compilation, method, flow, nullptr);
  if (!flow.is_supported()) return builder.refuse("it has subroutines, tangled loops or too many locals");
  builder.context_ = compilation.request.contexts.get();
  builder.build_entry();
  if (builder.profile_.exists()) builder.frequency_per_count_ = 1.0 / std::max(builder.profile_.calls(), 1U);
  builder.build_blocks();
}

}  // namespace ijen::ir
