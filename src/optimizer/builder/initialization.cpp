// Building the use of a class that must be initialized first: by `new`, by a static field or by a static method.
//
// While one thread runs a class's initializer, that thread may use the class and all others must wait (JVMS 5.5). Code
// that is compiled meanwhile leaves the others to the interpreter. It is retired when the initializer ends, so that
// the next code can fold the class's constants.
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

// A static method is called only by a thread that may use its class.
bool MethodBuilder::is_within_static_method_of(const Class& klass) const {
  if (method_.is_static() && &holder_ == &klass) return true;
  return caller_ != nullptr && caller_->is_within_static_method_of(klass);
}

bool MethodBuilder::check_initialized(Class& klass) {
  // This is asked first, since the initializer may end between the two questions.
  if (broker_.assume_initializing(klass)) {
    if (is_within_static_method_of(klass)) return true;
    // Both loads may count as immutable: a frame of this code that passes the test lies above the initializer's frame,
    // and so ends before it.
    Node* initializer = load_metadata(class_constant(klass), offsetof(Class, initializer), BasicType::Long);
    Node* self = access(Op::Load, Addressing::Thread, BasicType::Long, alias::kImmutable, offsetof(Thread, self), {});
    return guard(Relation::Eq, initializer, self, DeoptReason::Unlinked) != nullptr;
  }
  if (broker_.is_initialized(klass)) return true;
  deoptimize(DeoptReason::Unlinked);
  return false;
}

bool MethodBuilder::may_write_final(const Field& field) const {
  if (field.holder != &holder_) return false;
  if (!field.is_static()) return method_.is_constructor();
  return &method_ == holder_.static_initializer() && !holder_.is_initialized();
}

}  // namespace ijen::ir
