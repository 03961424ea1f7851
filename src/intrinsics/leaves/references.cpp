// Reading and clearing the referent of a Reference.
#include "intrinsics/leaves/arguments.h"
#include "object/known.h"

namespace ijen::leaves {
namespace {

Value referent_of(Ref<> reference) { return barrier::load_weak(known::Reference_referent.address(reference)); }

Value clear_referent(Ref<> reference) {
  barrier::clear_weak(known::Reference_referent.address(reference));
  return {};
}

}  // namespace

Leaf reference_clear_leaf() { return {clear_referent, 0}; }

// For a collector that must be shown the referent: getfield has no barrier in the interpreter or in baseline code.
// Unlike an intrinsic in machine code, a leaf is there even when the code cache is full.
Leaf reference_get_leaf() { return barrier::uses_satb ? Leaf(referent_of, kOnlyReads) : Leaf(); }

}  // namespace ijen::leaves
