#include "classfile/code_digest.h"

#include <algorithm>
#include <vector>

#include "base/records.h"
#include "classfile/bytecodes.h"
#include "library/jvms.h"

namespace ijen {
namespace {

// Writes methods out in a form that has no pool index and no byte offset.
class CodeSpeller {
 public:
  explicit CodeSpeller(const ClassFile& file) : file_(file), is_listed_(file.methods().size()) {}

  void include(int method) {
    if (method < 0 || is_listed_[method]) return;
    is_listed_[method] = true;
    methods_.push_back(method);
  }

  Digest digest() {
    out_.put_text(file_.name().text());
    // Spelling a method may list more.
    for (size_t done = 0; done < methods_.size();) spell_method(file_.methods()[methods_[done++]]);
    return Digest::of(out_.bytes());
  }

 private:
  // Dynamic constants may name one another without end.
  static constexpr int kMostDynamics = 4096;

  void spell_method(const MethodInfo& method) {
    out_.put_text(file_.utf8(method.name).text());
    out_.put_text(file_.utf8(method.descriptor).text());
    out_.put<uint16_t>(method.flags & (acc::kStatic | acc::kNative | acc::kSynchronized));
    starts_.clear();
    for_each_instruction(file_.code(method), [&](Instruction instruction) { starts_.push_back(instruction.bci()); });
    out_.put<uint32_t>(starts_.size());
    for (const Bci bci : starts_) spell_instruction(Instruction(file_.code(method).data(), bci));
    out_.put(file_.handler_count(method));
    for (int i = 0; i < file_.handler_count(method); ++i) {
      const ExceptionHandler handler = file_.handler(method, i);
      for (const Bci bci : {handler.start, handler.end, handler.handler}) spell_place(bci);
      spell_constant(handler.catch_type);
    }
  }

  void spell_place(Bci bci) { out_.put<uint32_t>(std::ranges::lower_bound(starts_, bci) - starts_.begin()); }

  void spell_instruction(Instruction instruction) {
    const Op op = instruction.op();
    out_.put(op == Op::ldc_w ? Op::ldc : op);
    switch (info(op).format) {
      case OperandFormat::Pool8:
      case OperandFormat::Pool16:
      case OperandFormat::Pool16Padded: return spell_constant(instruction.pool_index());
      case OperandFormat::Pool16Byte: out_.put(instruction.byte(3)); return spell_constant(instruction.pool_index());
      case OperandFormat::Branch16:
      case OperandFormat::Branch32: return spell_place(instruction.branch_target());
      case OperandFormat::Switch: return spell_cases(instruction);
      default:
        for (int i = 1; i < instruction.length(); ++i) out_.put(instruction.byte(i));
    }
  }

  void spell_cases(Instruction instruction) {
    out_.put(instruction.case_count());
    spell_place(instruction.default_target());
    for (int i = 0; i < instruction.case_count(); ++i) {
      out_.put(instruction.case_key(i));
      spell_place(instruction.case_target(i));
    }
  }

  void spell_constant(PoolIndex index) {
    out_.put(file_.tag(index));
    switch (file_.tag(index)) {
      case Tag::Integer:
      case Tag::Float:
      case Tag::Long:
      case Tag::Double: return out_.put(file_.number_bits(index));
      case Tag::Class: return out_.put_text(file_.class_name(index).text());
      case Tag::String:
      case Tag::MethodType: return out_.put_text(file_.text(index).text());
      case Tag::FieldRef:
      case Tag::MethodRef:
      case Tag::InterfaceMethodRef: return spell_member(file_.member(index));
      case Tag::MethodHandle:
        out_.put(file_.method_handle(index).kind);
        return spell_constant(file_.method_handle(index).member);
      case Tag::Dynamic:
      case Tag::InvokeDynamic: return spell_dynamic(file_.dynamic(index));
      default: return;
    }
  }

  void spell_member(const MemberRef& member) {
    const Name holder = file_.class_name(member.holder);
    for (const Name part : {holder, member.name, member.descriptor}) out_.put_text(part.text());
    if (holder != file_.name()) return;
    include(file_.find_method(member.name, member.descriptor));
    const int field = file_.find_field(member.name, member.descriptor);
    if (field >= 0 && (file_.fields()[field].flags & acc::kStatic) != 0)
      include(file_.find_method(Name("<clinit>"), Name(jvms::kTakesAndGivesNothing)));
  }

  void spell_dynamic(const DynamicRef& dynamic) {
    if (++dynamics_ > kMostDynamics) return;
    const BootstrapMethod bootstrap = file_.bootstrap_method(dynamic.bootstrap);
    out_.put_text(dynamic.name.text());
    out_.put_text(dynamic.descriptor.text());
    spell_constant(bootstrap.handle);
    out_.put<uint32_t>(bootstrap.arguments.size());
    for (const PoolIndex argument : bootstrap.arguments) spell_constant(argument);
  }

  const ClassFile& file_;
  std::vector<int> methods_;
  std::vector<bool> is_listed_;
  std::vector<Bci> starts_;  // Of the instructions of the method in hand.
  int dynamics_ = 0;
  RecordWriter out_;
};

}  // namespace

Digest digest_of_code(const ClassFile& file, FunctionRef<bool(std::string_view method_name)> is_wanted) {
  std::vector<const MethodInfo*> wanted;
  for (const MethodInfo& method : file.methods()) {
    if (is_wanted(file.utf8(method.name).text())) wanted.push_back(&method);
  }
  // An agent's tools may write the methods in any order.
  std::ranges::sort(wanted, {}, [&](const MethodInfo* method) {
    return std::pair(file.utf8(method->name).text(), file.utf8(method->descriptor).text());
  });
  CodeSpeller speller(file);
  for (const MethodInfo* method : wanted) speller.include(static_cast<int>(method - file.methods().data()));
  return speller.digest();
}

}  // namespace ijen
