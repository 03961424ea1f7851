// Building control flow: blocks, loops, branches, returns, monitors and exceptions.
#include <algorithm>

#include "object/observer.h"
#include "optimizer/builder/method_builder.h"
#include "optimizer/ir/simplify.h"

namespace ijen::ir {
namespace {

constexpr uint32_t kMostNodes = 60'000;
// A way that was not taken in fewer runs than this may well be taken in the next.
constexpr uint32_t kFewestRunsToPrune = 24;
constexpr double kRare = 1e-4;
constexpr double kGuessedRounds = 8;

}  // namespace

Node* MethodBuilder::make_with_optional_input(Op op, Node* input) {
  return input != nullptr ? graph_.make(op, Type::Void, {input}) : graph_.make(op, Type::Void);
}

void MethodBuilder::parse_blocks() {
  incoming_[0].push_back(std::move(path_));
  for (block_number_ = 0; block_number_ < incoming_.size() && compilation_.refusal == nullptr; ++block_number_) {
    const BytecodeFlow::Block& block = flow_.blocks()[block_number_];
    merge(incoming_[block_number_]);
    if (!path_) continue;
    if (!broker_.poll()) return refuse("an agent has intervened");
    if (block.is_loop_header) enter_loop(block_number_);
    parse_block();
    if (graph_.node_count() > kMostNodes) refuse("it is too large");
  }
  for (const auto& [number, loop] : loops_) {
    if (compilation_.refusal == nullptr) close_loop(number);
  }
}

void MethodBuilder::enter_loop(size_t number) {
  const BytecodeFlow::Block& block = flow_.blocks()[number];
  Block& preheader = *path_.block;
  preheader.loop_entry_state = make_state(block.start, path_.slots);
  append(graph_.make(Op::Goto, Type::Void));
  const double counted = profile_.count_at(block.start) * frequency_per_count_;
  OpenLoop& loop = loops_[number];
  loop.header = path_.block =
      graph_.new_block(counted > 0 ? std::max(counted, preheader.frequency) : preheader.frequency * kGuessedRounds);
  loop.lock_count = path_.locks.size();
  loop.phis.resize(path_.slots.size());
  add_edge(preheader, *loop.header);
  const BytecodeFlow::Locals kept = kept_at(block.start);
  for (int slot = 0; slot < std::ssize(path_.slots); ++slot) {
    Node*& value = path_.slots[slot];
    if (slot < local_count_ && !kept[slot]) value = nullptr;
    if (value == nullptr || (slot < local_count_ && !block.assigned_in_loop[slot])) continue;
    value = loop.phis[slot] = append(graph_.make(Op::Phi, value->type, {value}));
  }
  path_.facts.forget(alias::kAnything);
  append(graph_.make(Op::Poll, Type::Void))->state = make_state(block.start, path_.slots);
}

void MethodBuilder::close_loop(size_t number) {
  const OpenLoop& loop = loops_[number];
  merge(incoming_[number]);
  if (!path_) return;
  if (path_.slots.size() != loop.phis.size() || path_.locks.size() != loop.lock_count)
    return refuse("its monitors or operands are not balanced");
  append(graph_.make(Op::Goto, Type::Void));
  add_edge(*path_.block, *loop.header);
  for (size_t slot = 0; slot < loop.phis.size(); ++slot) {
    Node* phi = loop.phis[slot];
    if (phi == nullptr) continue;
    Node* const inputs[] = {(*phi)[0], path_.slots[slot]};
    if (inputs[1] == nullptr || inputs[1]->type != phi->type) return refuse("its code would not pass verification");
    phi->inputs = graph_.copy<Node*>(inputs);
  }
}

void MethodBuilder::parse_block() {
  const BytecodeFlow::Block& block = flow_.blocks()[block_number_];
  for (bci_ = block.start; path_ && bci_ < block.end; bci_ = instruction().next()) {
    state_bci_ = bci_;
    state_before_ = nullptr;
    slots_untouched_ = path_.slots.size();
    popped_.clear();
    parse_instruction(instruction().op());
  }
  if (path_ && block.end >= method_.info->code_length) refuse("its code would not pass verification");
  if (path_) jump(std::move(path_), block.end);
}

void MethodBuilder::jump(Path path, Bci target) {
  if (!path) return;
  const BytecodeFlow::Locals live = kept_at(target);
  for (int local = 0; local < local_count_; ++local) {
    if (!live[local]) path.slots[local] = nullptr;
  }
  incoming_[flow_.successor(flow_.blocks()[block_number_], target)].push_back(std::move(path));
}

// The state stays the one before the comparison, so its int need never be made.
std::optional<Bytecode> MethodBuilder::take_following_branch() {
  const Bci next = instruction().next();
  if (next >= flow_.blocks()[block_number_].end) return std::nullopt;
  const Bytecode op{code_[next]};
  if (op < Bytecode::ifeq || op > Bytecode::ifle) return std::nullopt;
  bci_ = next;
  return op;
}

std::pair<double, double> MethodBuilder::branch_counts() const {
  const double total = profile_.count_at(bci_);
  const double not_taken = profile_.fallthrough_count(bci_);
  const double taken = std::clamp<double>(total - not_taken, 0, profile_.count_at(instruction().branch_target()));
  if (taken + not_taken >= kFewestRunsToPrune && compilation_.prunes && may_guess(DeoptReason::Unreached))
    return {taken, not_taken};
  return {taken + 0.5, not_taken + 0.5};
}

void MethodBuilder::branch(Test test, Node* a, Node* b) {
  const auto [taken, not_taken] = branch_counts();
  const Bci target = instruction().branch_target();
  a = without_casts(a);
  b = without_casts(b);
  normalize(graph_, test, a, b);
  // What is known beats a profile, which all callers share.
  if ((taken == 0 || not_taken == 0) && !path_.facts.decide(test, a, b)) {
    guard(taken == 0 ? !test : test, a, b, DeoptReason::Unreached);
    if (taken != 0) jump(std::exchange(path_, {}), target);
    return;
  }
  jump(split(test, a, b, taken / (taken + not_taken)), target);
}

void MethodBuilder::parse_branch(Bytecode op) {
  if (op >= Bytecode::ifnull)
    return branch(static_cast<Relation>(op - Bytecode::ifnull), pop(Type::Ref), graph_.null());
  const Type type = op >= Bytecode::if_acmpeq ? Type::Ref : Type::Int;
  Node* b = op >= Bytecode::if_icmpeq ? pop(type) : graph_.int_constant(0);
  branch(static_cast<Relation>((op - Bytecode::ifeq) % 6), pop(type), b);
}

void MethodBuilder::parse_switch() {
  const Instruction at = instruction();
  Node* key = pop(Type::Int);
  if (!path_) return;
  if (key->is(Op::Constant) || at.case_count() == 0) {
    Bci target = at.default_target();
    for (int i = 0; i < at.case_count(); ++i) target = at.case_key(i) == key->value ? at.case_target(i) : target;
    return jump(std::exchange(path_, {}), target);
  }

  std::vector<Bci> targets{at.default_target()};
  std::map<Bci, uint32_t> numbers{{at.default_target(), 0}};
  std::vector<SwitchCase> cases;
  for (int i = 0; i < at.case_count(); ++i) {
    const auto [found, is_new] = numbers.emplace(at.case_target(i), targets.size());
    if (is_new) targets.push_back(at.case_target(i));
    if (found->second != 0) cases.push_back({at.case_key(i), found->second});
  }
  double total = 0;
  for (const Bci target : targets) total += std::min(profile_.count_at(target), profile_.count_at(bci_)) + 0.5;
  const bool prunes = profile_.count_at(bci_) >= kFewestRunsToPrune * targets.size() && compilation_.prunes &&
                      may_guess(DeoptReason::Unreached);

  append(graph_.make(Op::Switch, Type::Void, {key}))->cases = graph_.copy<SwitchCase>(cases);
  const Path before = path_;
  for (const Bci target : targets) {
    const uint32_t count = std::min(profile_.count_at(target), profile_.count_at(bci_));
    path_ = before;
    path_.block = graph_.new_block(before.block->frequency * (count + 0.5) / total);
    add_edge(*before.block, *path_.block);
    if (prunes && count == 0) deoptimize(DeoptReason::Unreached);
    jump(std::exchange(path_, {}), target);
  }
}

void MethodBuilder::parse_return(Bytecode op) {
  const BasicType type = method_.info->result;
  Node* result = op == Bytecode::return_ ? nullptr : narrow(pop(ir::type_of(type)), type);
  const bool is_synchronized = method_.is(acc::kSynchronized);
  if (path_.locks.size() != (is_synchronized ? 1 : 0)) return deoptimize(DeoptReason::Expected);
  if (method_.is_constructor()) publish_final_fields();
  if (is_synchronized) unlock(nullptr);
  if (!is_synchronized && caller_ == nullptr && type == BasicType::Reference) add_checkpoint();
  path_.slots.clear();
  if (result != nullptr) push(result);
  if (caller_ != nullptr) return set_aside(returns_);
  append(graph_.make(Op::Return, Type::Void, std::span(path_.slots).first(result != nullptr ? 1 : 0)));
  path_.block = nullptr;
}

// JLS 17.5: a thread that is handed the object after its constructor has ended must see its final fields.
void MethodBuilder::publish_final_fields() {
  auto is_final_instance_field = [](const Field& field) { return field.is(acc::kFinal) && !field.is_static(); };
  if (std::ranges::none_of(holder_.fields(), is_final_instance_field)) return;
  append(make_with_optional_input(Op::Publish, new_receiver_));
}

void MethodBuilder::lock(Node* object, Bci resume_at) {
  Node* node = append(graph_.make(Op::Lock, Type::Void, {object}));
  node->elidable = object->is(Op::New) && !code_is_debuggable;  // An agent may ask which monitors a thread owns.
  path_.locks.push_back(node->elidable ? object : nullptr);
  node->state = make_state(resume_at, path_.slots);
}

// A null object is the method's own lock.
void MethodBuilder::unlock(Node* object) {
  if (object != nullptr && path_.locks.size() <= (method_.is(acc::kSynchronized) ? 1 : 0))
    return deoptimize(DeoptReason::Expected);
  Node* named = path_.locks.back();
  if (object != nullptr && named != nullptr && object != named) return refuse("it releases monitors out of order");
  Node* input = named != nullptr ? named : object;
  Node* node = append(graph_.make(Op::Unlock, Type::Void, std::span(&input, input != nullptr ? 1 : 0)));
  node->elidable = named != nullptr;
  if (named == nullptr && object != nullptr) node->state = state_before();
  path_.locks.pop_back();
}

bool MethodBuilder::is_handler_in_use(Bci handler) const {
  return profile_.count_at(handler) != 0 || profile_.has_failed(handler, DeoptReason::Exception);
}

bool MethodBuilder::has_handler_in_use() const {
  for (int i = 0; i < file_.handler_count(*method_.info); ++i) {
    const ExceptionHandler handler = file_.handler(*method_.info, i);
    if (handler.start <= bci_ && bci_ < handler.end && is_handler_in_use(handler.handler)) return true;
  }
  return caller_ != nullptr && caller_->has_handler_in_use();
}

// Only handlers that have run are built. The unwinder reaches any other through the interpreter.
void MethodBuilder::throw_from_here(Node* exception, bool needs_unwinder) {
  if (!path_) return;
  path_.slots.resize(local_count_);
  auto leave_to_unwinder = [&] {
    if (!path_) return;
    path_.block->frequency *= kRare;
    append(graph_.make(Op::Throw, Type::Void, {exception}))->state = make_state(bci_, path_.slots);
    path_.block = nullptr;
  };
  if (needs_unwinder || !has_handler_in_use()) return leave_to_unwinder();

  const BytecodeFlow::Block& block = flow_.blocks()[block_number_];
  for (int i = 0; path_ && i < file_.handler_count(*method_.info); ++i) {
    const ExceptionHandler handler = file_.handler(*method_.info, i);
    if (bci_ < handler.start || bci_ >= handler.end) continue;
    Path uncaught;
    Class* caught = nullptr;
    if (handler.catch_type != PoolIndex::None) {
      caught = broker_.resolved_class(holder_, handler.catch_type);
      if (caught == nullptr) return leave_to_unwinder();
      uncaught = split(Relation::NotSubtype, load_class(exception), class_constant(*caught), 0.5);
    }
    if (path_ && is_handler_in_use(handler.handler) && handler.handler != block.start) {
      // The handler reads its fields without a cast of its own.
      push(caught != nullptr ? trusted_as(exception, caught) : exception);
      jump(std::exchange(path_, {}), handler.handler);
    }
    leave_to_unwinder();
    path_ = std::move(uncaught);
  }
  if (!path_) return;
  const bool is_synchronized = method_.is(acc::kSynchronized);
  if (caller_ == nullptr || path_.locks.size() != (is_synchronized ? 1 : 0)) return leave_to_unwinder();
  if (is_synchronized) unlock(nullptr);

  // The caller is in the middle of its call, and will go on from there.
  const Path at_call = caller_->path_;
  caller_->path_.block = std::exchange(path_.block, nullptr);
  caller_->path_.facts = path_.facts;
  caller_->throw_from_here(exception);
  caller_->path_ = at_call;
}

}  // namespace ijen::ir
