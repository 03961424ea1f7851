// The back end's steps, from an optimized graph to its code.
#include "optimizer/backend/backend.h"

#include "base/fatal.h"
#include "base/flags.h"
#include "base/log.h"
#include "optimizer/backend/allocation_checker.h"
#include "optimizer/backend/allocator.h"
#include "optimizer/backend/array_addresses.h"
#include "optimizer/backend/layout.h"
#include "optimizer/passes/pipeline.h"
#include "optimizer/passes/timing.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selector.h"

namespace ijen {
namespace {

// Gives whether the instructions need a frame.
bool select_instructions(mir::Function& function, x64::Literals& literals) {
  const ir::Timed timed("selection");
  x64::Selector selector(function, literals);
  selector.run();
  return selector.needs_frame();
}

void allocate(mir::Function& function, const ir::Layout& layout) {
  const ir::Timed timed("registers");
  const mir::RegisterFile file = x64::register_file();
  allocate_registers(function, layout, file);
  if (ir::prints_ir_after("registers")) write_console(Console::Out, "; after registers\n" + to_text(function));
  if (!flags.VerifyIR || function.graph.budget.is_overdrawn()) return;
  const std::string fault = check_allocation(function, file);
  if (!fault.empty()) fatal("the allocation of registers is broken: {}\n{}", fault, to_text(function));
}

}  // namespace

std::vector<int> write_code(ir::Graph& graph, const CodeRequest& request, CodeBuffer& buffer, OptimizedInfo& info) {
  share_array_addresses(graph);
  const ir::Layout layout(graph);
  mir::Function function(graph, request.osr_words);
  x64::Literals literals(request.kept_objects);
  const bool needs_frame = select_instructions(function, literals);
  allocate(function, layout);
  if (graph.budget.is_overdrawn()) return {};

  const ir::Timed timed("emission");
  x64::Emitter(function, layout, literals, needs_frame, x64::Assembler::of(buffer), info).run();
  return literals.take_table();
}

}  // namespace ijen
