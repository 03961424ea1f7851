#include "classfile/class_writer.h"

#include <algorithm>
#include <utility>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "library/jvms.h"

namespace ijen {
namespace {

int parameter_slots_in(std::string_view descriptor) {
  int slots = 0;
  for (const std::string_view type : Parameters(descriptor)) slots += slot_count(basic_type_of(type[0]));
  return slots;
}

int result_slots_in(std::string_view descriptor) {
  return slot_count(basic_type_of(Parameters(descriptor).result()[0]));
}

// Loads, stores and returns each come in a row: int, long, float, double, reference.
Op typed_like(Op for_int, BasicType type) {
  constexpr BasicType kOrder[] = {BasicType::Int, BasicType::Long, BasicType::Float, BasicType::Double,
                                  BasicType::Reference};
  const auto* place = std::ranges::find(kOrder, type);
  return static_cast<Op>(static_cast<int>(for_int) + (place != std::end(kOrder) ? place - kOrder : 0));
}

}  // namespace

ClassWriter::ClassWriter(std::string_view name, uint16_t major_version) : name_(name), major_version_(major_version) {
  class_entry(name_);
  class_entry(jvms::kObject);
}

uint16_t ClassWriter::pool_entry(Tag tag, std::string_view payload) {
  std::string entry(1, static_cast<char>(tag));
  entry += payload;
  for (const auto& [bytes, index] : pool_) {
    if (bytes == entry) return index;
  }
  pool_.emplace_back(std::move(entry), next_index_);
  next_index_ += tag == Tag::Long ? 2 : 1;
  return pool_.back().second;
}

uint16_t ClassWriter::utf8(std::string_view text) {
  has_overflowed_ |= text.size() > UINT16_MAX;
  return pool_entry(Tag::Utf8, big16(text.size()).append(text));
}

uint16_t ClassWriter::class_entry(std::string_view name) { return pool_entry(Tag::Class, big16(utf8(name))); }

uint16_t ClassWriter::string_entry(std::string_view text) { return pool_entry(Tag::String, big16(utf8(text))); }

uint16_t ClassWriter::name_and_type_entry(std::string_view name, std::string_view descriptor) {
  const uint16_t name_index = utf8(name);
  return pool_entry(Tag::NameAndType, big16(name_index) + big16(utf8(descriptor)));
}

uint16_t ClassWriter::member_entry(Tag tag, std::string_view holder, std::string_view name,
                                   std::string_view descriptor) {
  const uint16_t holder_index = class_entry(holder);
  return pool_entry(tag, big16(holder_index) + big16(name_and_type_entry(name, descriptor)));
}

void ClassWriter::add_interface(std::string_view name) {
  ++interfaces_.count;
  interfaces_.bytes += big16(class_entry(name));
}

void ClassWriter::add_field(uint16_t flags, std::string_view name, std::string_view descriptor) {
  ++fields_.count;
  fields_.bytes += big16(flags) + big16(utf8(name));
  fields_.bytes += big16(utf8(descriptor)) + big16(0);
}

std::vector<uint8_t> ClassWriter::finish() {
  Section attributes;
  if (bootstrap_methods_.count != 0) {
    const std::string body = big16(bootstrap_methods_.count) + bootstrap_methods_.bytes;
    attributes = {1, big16(utf8("BootstrapMethods")) + big32(body.size()) + body};
  }
  std::string file = big32(0xcafebabe) + big32(major_version_) + big16(next_index_);
  for (const auto& entry : pool_) file += entry.first;
  file += big16(acc::kSuper | acc::kFinal | acc::kSynthetic) + big16(class_entry(name_)) +
          big16(class_entry(jvms::kObject));
  for (const Section* section : {&interfaces_, &fields_, &methods_, &attributes})
    file.append(big16(section->count)) += section->bytes;
  return {file.begin(), file.end()};
}

MethodWriter::MethodWriter(ClassWriter& owner, uint16_t flags, std::string_view name, std::string_view descriptor)
    : owner_(owner),
      header_(big16(flags) + big16(owner.utf8(name))),
      max_locals_(parameter_slots_in(descriptor) + ((flags & acc::kStatic) != 0 ? 0 : 1)) {
  header_ += big16(owner.utf8(descriptor));
}

MethodWriter::~MethodWriter() {
  owner_.has_overflowed_ |= code_.size() > UINT16_MAX;
  add_attribute("Code", big16(max_stack_) + big16(max_locals_) + big32(code_.size()) + code_ + big16(handlers_.count) +
                            handlers_.bytes + big16(0));
  ++owner_.methods_.count;
  owner_.methods_.bytes += header_ + big16(attributes_.count) + attributes_.bytes;
}

void MethodWriter::add_attribute(std::string_view name, std::string_view body) {
  ++attributes_.count;
  attributes_.bytes.append(big16(owner_.utf8(name)) + big32(body.size())) += body;
}

void MethodWriter::force_inlining() {
  add_attribute("RuntimeVisibleAnnotations",
                big16(1) + big16(owner_.utf8(known::descriptor_of(KnownClass::ForceInline))) + big16(0));
}

void MethodWriter::declare_exception(std::string_view name) {
  add_attribute("Exceptions", big16(1) + big16(owner_.class_entry(name)));
}

void MethodWriter::emit(Op op, int growth) {
  code_ += static_cast<char>(op);
  depth_ += growth;
  max_stack_ = std::max(max_stack_, depth_);
}

void MethodWriter::emit(Op op, int growth, uint16_t operand) {
  emit(op, growth);
  code_ += big16(operand);
}

void MethodWriter::use_local(Op for_int, BasicType type, int local, int growth) {
  // The short forms keep a method under the optimizer's limits for inlining, as javac's would be.
  constexpr int kShortForms = 4;
  const Op op = typed_like(for_int, type);
  max_locals_ = std::max(max_locals_, local + slot_count(type));
  if (local < kShortForms) {
    const int first = static_cast<int>(for_int == Op::iload ? Op::iload_0 : Op::istore_0);
    return emit(static_cast<Op>(first + (static_cast<int>(op) - static_cast<int>(for_int)) * kShortForms + local),
                growth);
  }
  emit(op, growth);
  code_ += static_cast<char>(local);
}

void MethodWriter::load(BasicType type, int local) { use_local(Op::iload, type, local, slot_count(type)); }
void MethodWriter::store(BasicType type, int local) { use_local(Op::istore, type, local, -slot_count(type)); }

void MethodWriter::return_value(BasicType type) {
  emit(type == BasicType::Void ? Op::return_ : typed_like(Op::ireturn, type), -depth_);
}

void MethodWriter::push_int(int32_t value) {
  if (std::in_range<int16_t>(value)) return emit(Op::sipush, 1, value);
  emit(Op::ldc_w, 1, owner_.pool_entry(Tag::Integer, big32(value)));
}

void MethodWriter::push_long(int64_t value) {
  emit(Op::ldc2_w, 2, owner_.pool_entry(Tag::Long, big32(value >> 32) + big32(value)));
}

void MethodWriter::push_string(std::string_view text) { emit(Op::ldc_w, 1, owner_.string_entry(text)); }

void MethodWriter::push_class(std::string_view name) { emit(Op::ldc_w, 1, owner_.class_entry(name)); }

void MethodWriter::use_class(Op op, std::string_view name) {
  emit(op, op == Op::new_ ? 1 : 0, owner_.class_entry(name));
}

void MethodWriter::use_field(Op op, std::string_view holder, std::string_view name, std::string_view descriptor) {
  const int slots = slot_count(basic_type_of(descriptor[0]));
  const bool is_read = op == Op::getfield || op == Op::getstatic;
  const int receivers = op == Op::getfield || op == Op::putfield ? 1 : 0;
  emit(op, (is_read ? slots : -slots) - receivers, owner_.member_entry(Tag::FieldRef, holder, name, descriptor));
}

void MethodWriter::invoke(Op op, std::string_view holder, std::string_view name, std::string_view descriptor,
                          bool is_in_interface) {
  const int arguments = parameter_slots_in(descriptor) + (op == Op::invokestatic ? 0 : 1);
  emit(op, result_slots_in(descriptor) - arguments,
       owner_.member_entry(is_in_interface ? Tag::InterfaceMethodRef : Tag::MethodRef, holder, name, descriptor));
  if (op == Op::invokeinterface) code_ += big16(arguments << 8);
}

void MethodWriter::call(KnownMethod id) {
  const std::string_view name = known::name_of(id);
  Op op = known::is_static(id) ? Op::invokestatic : Op::invokevirtual;
  if (name == "<init>") op = Op::invokespecial;
  invoke(op, known::name_of(known::holder_of(id)), name, known::descriptor_of(id));
}

void MethodWriter::call_dynamic(KnownMethod bootstrap, std::string_view argument, std::string_view descriptor) {
  const std::string_view name = known::name_of(bootstrap);
  const uint16_t method = owner_.member_entry(Tag::MethodRef, known::name_of(known::holder_of(bootstrap)), name,
                                              known::descriptor_of(bootstrap));
  const uint16_t handle =
      owner_.pool_entry(Tag::MethodHandle, static_cast<char>(RefKind::InvokeStatic) + big16(method));
  ClassWriter::Section& table = owner_.bootstrap_methods_;
  table.bytes += big16(handle) + big16(1) + big16(owner_.string_entry(argument));
  const uint16_t site =
      owner_.pool_entry(Tag::InvokeDynamic, big16(table.count) + big16(owner_.name_and_type_entry(name, descriptor)));
  ++table.count;
  emit(Op::invokedynamic, result_slots_in(descriptor) - parameter_slots_in(descriptor), site);
  code_ += big16(0);
}

size_t MethodWriter::branch(Op op, int operands) {
  const size_t place = code_.size();
  emit(op, -operands, 0);
  return place;
}

void MethodWriter::land(size_t branch) { code_.replace(branch + 1, 2, big16(code_.size() - branch)); }

void MethodWriter::start_handler(size_t start, KnownClass caught) {
  ++handlers_.count;
  handlers_.bytes +=
      big16(start) + big16(position()) + big16(position()) + big16(owner_.class_entry(known::name_of(caught)));
  depth_ = 1;
}

}  // namespace ijen
