#include "interpreter/interpreter.h"

#include "interpreter/generator.h"

namespace ijen {

void generate_interpreter() {
  const CodeBuffer::Lease lease;
  codegen::InterpreterGenerator(*lease).generate();
}

}  // namespace ijen
