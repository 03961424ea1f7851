// Building the ways out of a method, which are returns and exceptions, and the monitors that they must release.
//
// Only handlers that have run are built. For any other the code leaves the exception to the unwinder, which deoptimizes
// the frame and finds the handler as the interpreter would.
#include <algorithm>

#include "object/observer.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

Node* MethodBuilder::make_with_optional_input(Op op, Node* input) {
  return input != nullptr ? graph_.make(op, Type::Void, {input}) : graph_.make(op, Type::Void);
}

void MethodBuilder::build_return(Bytecode op) {
  const BasicType type = method_.info->result;
  Node* result = op == Bytecode::return_ ? nullptr : narrow(pop(ir::type_of(type)), type);
  if (!path_) return;
  // The interpreter throws IllegalMonitorStateException.
  if (path_.locks.size() != own_lock_count()) return deoptimize(DeoptReason::Expected);
  if (method_.is_constructor()) publish_final_fields();
  const bool may_meet_other_returns = caller_ != nullptr && incoming_.size() > 1;
  const bool lets_result_escape = caller_ == nullptr && type == BasicType::Reference;
  if (is_synchronized()) {
    unlock_method();
  } else if (may_meet_other_returns || lets_result_escape) {
    add_checkpoint();
  }

  if (caller_ == nullptr) {
    append(make_with_optional_input(Op::Return, result));
    path_.block = nullptr;
    return;
  }
  path_.slots.clear();
  if (result != nullptr) push(result);
  set_aside(returns_);
}

// JLS 17.5: a thread that is handed the object after its constructor has ended must see its final fields.
void MethodBuilder::publish_final_fields() {
  auto is_final_instance_field = [](const Field& field) { return field.is(acc::kFinal) && !field.is_static(); };
  if (std::ranges::any_of(holder_.fields(), is_final_instance_field))
    append(make_with_optional_input(Op::Publish, new_receiver_));
}

// The lock of a new object may be removed with it, so the frame states name that object.
void MethodBuilder::lock(Node* object, Bci resume_at) {
  Node* node = append(graph_.make(Op::Lock, Type::Void, {object}));
  node->elidable = object->is(Op::New) && !code_is_debuggable;  // An agent may ask which monitors a thread owns.
  path_.locks.push_back(node->elidable ? object : nullptr);
  node->state = make_state(resume_at, path_.slots);
}

void MethodBuilder::lock_method() { lock(method_.is_static() ? broker_.mirror(holder_) : path_.slots[0], kFirstBci); }

void MethodBuilder::unlock(Node* object) {
  if (path_.locks.size() <= own_lock_count()) return deoptimize(DeoptReason::Expected);
  const Node* named = path_.locks.back();
  if (named != nullptr && named != object) return refuse("it releases monitors out of order");
  Node* node = append(graph_.make(Op::Unlock, Type::Void, {object}));
  node->elidable = named != nullptr;
  if (named == nullptr) node->state = state_before();  // The code has to check that this is the newest lock.
  path_.locks.pop_back();
}

void MethodBuilder::unlock_method() {
  Node* named = path_.locks.back();
  Node* node = append(make_with_optional_input(Op::Unlock, named));
  node->elidable = named != nullptr;
  path_.locks.pop_back();
}

bool MethodBuilder::is_handler_in_use(Bci handler) const {
  return profile_.count_at(handler) != 0 || profile_.has_failed(handler, DeoptReason::Exception);
}

// For the current instruction, in this method or in one that it is inlined into.
bool MethodBuilder::has_handler_in_use() const {
  for (int i = 0; i < file_.handler_count(*method_.info); ++i) {
    const ExceptionHandler handler = file_.handler(*method_.info, i);
    if (handler.covers(bci_) && is_handler_in_use(handler.handler)) return true;
  }
  return caller_ != nullptr && caller_->has_handler_in_use();
}

void MethodBuilder::build_throw(Node* exception) {
  if (!check_null(exception)) return;
  // It is the unwinder that tells an agent of an exception.
  if (is_observed(Notice::Exceptions)) return leave_to_unwinder(exception);
  throw_from_here(exception);
}

void MethodBuilder::throw_from_here(Node* exception) {
  if (!path_) return;
  if (!has_handler_in_use()) return leave_to_unwinder(exception);
  path_.slots.resize(local_count_);
  for (int i = 0; path_ && i < file_.handler_count(*method_.info); ++i) {
    const ExceptionHandler handler = file_.handler(*method_.info, i);
    if (handler.covers(bci_)) try_handler(handler, exception);
  }
  if (!path_) return;
  if (caller_ == nullptr || path_.locks.size() != own_lock_count()) return leave_to_unwinder(exception);
  throw_in_caller(exception);
}

// Goes on with the path on which the handler does not catch the exception, if there is one.
void MethodBuilder::try_handler(const ExceptionHandler& handler, Node* exception) {
  Path uncaught;
  Class* caught = nullptr;
  if (handler.catch_type != PoolIndex::None) {
    caught = broker_.resolved_class(holder_, handler.catch_type);
    if (caught == nullptr) return leave_to_unwinder(exception);
    uncaught = split(Relation::NotSubtype, load_class(exception), class_constant(*caught), 0.5);
  }
  const bool catches_itself = handler.handler == current_block().start;  // BytecodeFlow has no such edge.
  if (path_ && is_handler_in_use(handler.handler) && !catches_itself) {
    // The handler reads the exception's fields without a cast of its own.
    push(caught != nullptr ? trusted_as(exception, caught) : exception);
    jump(take_path(), handler.handler);
  } else {
    leave_to_unwinder(exception);
  }
  path_ = std::move(uncaught);
}

// The caller's builder is in the middle of its call, and must later go on from there as it was.
void MethodBuilder::throw_in_caller(Node* exception) {
  if (is_synchronized()) unlock_method();
  Path at_call = caller_->path_;
  caller_->path_.block = path_.block;
  caller_->path_.facts = path_.facts;
  path_.block = nullptr;
  caller_->throw_from_here(exception);
  caller_->path_ = std::move(at_call);
}

void MethodBuilder::leave_to_unwinder(Node* exception) {
  constexpr double kRare = 1e-4;
  if (!path_) return;
  path_.slots.resize(local_count_);
  path_.block->frequency *= kRare;
  Node* node = append(graph_.make(Op::Throw, Type::Void, {exception}));
  node->state = make_state(bci_, path_.slots);
  path_.block = nullptr;
}

}  // namespace ijen::ir
