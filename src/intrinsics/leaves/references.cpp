// Reference.get, for a collector that must be shown the referent: getfield has no barrier in the interpreter or in
// baseline code. Unlike an intrinsic in machine code, a leaf is there even when the code cache is full.
#include "intrinsics/leaves/arguments.h"
#include "object/known.h"

namespace ijen::leaves {
namespace {

Value referent_of(Ref<> reference) { return barrier::load_weak(known::Reference_referent.address(reference)); }

}  // namespace

Leaf reference_get_leaf() { return barrier::uses_satb ? Leaf(referent_of, kOnlyReads) : Leaf(); }

}  // namespace ijen::leaves
