// Linking a site of StringConcatFactory, to the calls of StringConcatHelper that its method handles would make: measure
// the parts, make one array, and fill it from its end.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "library/bootstraps.h"
#include "library/jvms.h"
#include "library/packages.h"
#include "linking/bootstraps/call_site.h"
#include "linking/bootstraps/typed_methods.h"
#include "loading/define.h"
#include "loading/initialize.h"
#include "loading/keep.h"
#include "loading/load.h"
#include "object/known.h"

namespace ijen {
namespace {

constexpr std::string_view kConcatenate = "concatenate";

// The texts before, between and after the parameters.
std::optional<std::vector<std::string>> split_recipe(const ResolvedSite& site) {
  auto is_text = [](const StaticArgument& argument) { return argument.tag == Tag::String; };
  if (site.arguments.empty() || !std::ranges::all_of(site.arguments, is_text)) return std::nullopt;
  auto text_at = [&](size_t i) { return site.file.text(site.arguments[i].index).text(); };
  std::vector<std::string> texts(1);
  size_t next = 1;
  for (const char letter : text_at(0)) {
    if (letter == kRecipeParameter) {
      texts.emplace_back();
    } else if (letter != kRecipeConstant) {
      texts.back() += letter;
    } else if (next < site.arguments.size()) {
      texts.back() += text_at(next++);
    } else {
      return std::nullopt;
    }
  }
  if (next != site.arguments.size() || texts.size() != site.signature.parameters.size() + 1) return std::nullopt;
  return texts;
}

class ConcatenationWriter {
 public:
  ConcatenationWriter(const Class& helper, const Signature& signature, std::vector<std::string> texts)
      : helper_(helper), texts_(std::move(texts)) {
    for (const Class* type : signature.parameters) {
      const BasicType declared = type->value_type();
      parts_.push_back(
          {declared == BasicType::Byte || declared == BasicType::Short ? BasicType::Int : declared, free_local_});
      free_local_ += slot_count(declared);
    }
  }

  // False if the JDK lacks a method that the code needs.
  bool write(ClassWriter& writer) {
    std::string descriptor = "(";
    for (const Part& part : parts_) descriptor += erased_descriptor(part.type);
    MethodWriter code(writer, acc::kStatic, kConcatenate, descriptor.append(")").append(jvms::kStringDescriptor));
    code.force_inlining();
    const size_t count = parts_.size() + texts_.size() - std::ranges::count(texts_, "");
    const bool has_primitive = std::ranges::any_of(parts_, is_primitive, &Part::type);
    if (count == 1 && has_primitive) {
      write_value_of(code, parts_[0]);
    } else if (count > 2 || has_primitive) {
      write_general(code);
    } else {
      write_of_objects(code, count);
    }
    code.return_value(BasicType::Reference);
    return has_all_helpers_;
  }

 private:
  struct Part {
    BasicType type;
    int local;
  };

  void call(MethodWriter& code, KnownMethod id) {
    const Method* method = declared_like(helper_, id);
    has_all_helpers_ &= method != nullptr && method->is_static() && !method->is(acc::kPrivate);
    code.call(id);
  }

  static void write_value_of(MethodWriter& code, Part part) {
    code.load(part.type, part.local);
    code.call(methods_for(part.type).to_string);
  }

  void write_of_objects(MethodWriter& code, size_t count) {
    for (size_t i = 0; i < texts_.size(); ++i) {
      if (!texts_[i].empty() || count == 0) code.push_string(texts_[i]);
      if (i < parts_.size()) code.load(BasicType::Reference, parts_[i].local);
    }
    if (count == 2) return call(code, KnownMethod::StringConcatHelper_simpleConcat);
    call(code, KnownMethod::StringConcatHelper_newStringOf);
  }

  void make_string_of(MethodWriter& code, Part& part) {
    if (is_floating(part.type)) {
      write_value_of(code, part);
    } else {
      code.load(part.type, part.local);
      call(code, KnownMethod::StringConcatHelper_stringOf);
    }
    part.type = BasicType::Reference;
    code.store(part.type, part.local);
  }

  // The helper's measure is a length, and above it a bit for UTF-16. It adds the length of the last text itself.
  int64_t measure_texts() const {
    constexpr int64_t kUtf16 = int64_t{1} << 32;
    constexpr uint8_t kLastLatin1Lead = 0xc3;
    int64_t measure = 0;
    for (const std::string& text : texts_) {
      if (std::ranges::any_of(text, [](uint8_t byte) { return byte > kLastLatin1Lead; })) measure |= kUtf16;
      if (&text != &texts_.back()) measure += std::ranges::count_if(text, [](uint8_t byte) { return byte >> 6 != 2; });
    }
    return measure;
  }

  void write_general(MethodWriter& code) {
    const int measure = free_local_, array = free_local_ + 2;
    for (Part& part : parts_) {
      if (part.type == BasicType::Reference || is_floating(part.type)) make_string_of(code, part);
    }
    call(code, KnownMethod::StringConcatHelper_initialCoder);
    code.push_long(measure_texts());
    code.emit(Op::lor, -2);
    for (const Part& part : parts_) {
      code.load(part.type, part.local);
      call(code, methods_for(part.type).measure);
    }
    code.store(BasicType::Long, measure);

    const bool has_suffix = !texts_.back().empty();
    if (has_suffix) code.push_string(texts_.back());
    code.load(BasicType::Long, measure);
    call(code,
         has_suffix ? KnownMethod::StringConcatHelper_newArrayWithSuffix : KnownMethod::StringConcatHelper_newArray);
    code.emit(Op::dup, 1);
    code.store(BasicType::Reference, array);

    code.load(BasicType::Long, measure);
    for (size_t i = parts_.size(); i-- > 0;) {
      code.load(BasicType::Reference, array);
      code.load(parts_[i].type, parts_[i].local);
      if (texts_[i].empty() && known::prepends_null_prefixes()) {
        code.emit(Op::aconst_null, 1);
      } else {
        code.push_string(texts_[i]);
      }
      call(code, methods_for(parts_[i].type).prepend);
    }
    call(code, KnownMethod::StringConcatHelper_newString);
  }

  const Class& helper_;
  std::vector<std::string> texts_;
  std::vector<Part> parts_;
  int free_local_ = 0;
  bool has_all_helpers_ = true;
};

// JDK 25 puts one object between two texts by a method that shows in the stack trace of that object's toString.
bool needs_surrounder(const Signature& signature, const std::vector<std::string>& texts) {
  if (!known::has(KnownClass::Concat1) || signature.parameters.size() != 1) return false;
  const Class& type = *signature.parameters[0];
  // Such as String and the boxes, whose toString runs no code of the program.
  const bool is_simple = type.is_primitive() || (type.is(acc::kFinal) && type.package() == packages::kJavaLang);
  return !is_simple && !texts[0].empty() && !texts[1].empty();
}

void write_surrounding(ClassWriter& writer, const std::vector<std::string>& texts) {
  constexpr std::string_view kField = "surrounder";
  const std::string type = known::descriptor_of(KnownClass::Concat1);
  writer.add_field(acc::kPrivate | acc::kStatic | acc::kFinal, kField, type);
  {
    MethodWriter code(writer, acc::kStatic, kConcatenate, known::descriptor_of(KnownMethod::Concat1_concat));
    code.force_inlining();
    code.use_field(Op::getstatic, writer.name(), kField, type);
    code.load(BasicType::Reference, 0);
    code.call(KnownMethod::Concat1_concat);
    code.return_value(BasicType::Reference);
  }
  MethodWriter code(writer, acc::kStatic, "<clinit>", jvms::kTakesAndGivesNothing);
  code.use_class(Op::new_, known::name_of(KnownClass::Concat1));
  code.emit(Op::dup, 1);
  code.push_int(2);
  code.use_class(Op::anewarray, known::name_of(KnownClass::String));
  for (const int i : {0, 1}) {
    code.emit(Op::dup, 1);
    code.push_int(i);
    code.push_string(texts[i]);
    code.emit(Op::aastore, -3);
  }
  code.call(KnownMethod::Concat1_new);
  code.use_field(Op::putstatic, writer.name(), kField, type);
  code.return_value(BasicType::Void);
}

// The run cache would tell whether a guess at a class's bytes is right, and this one is little more than its literals.
// With this unused field, guessing it takes all of its host.
void make_as_secret_as(const ClassFile& host, ClassWriter& writer) {
  const Digest salt = host.digest().with("salt");
  writer.add_field(acc::kPrivate | acc::kStatic, fmt::format("salt{:x}{:x}", salt.words[0], salt.words[1]), "Z");
}

}  // namespace

Throws<Method*> link_concatenation(Thread& thread, const ResolvedSite& site) {
  constexpr uint16_t kVersion = 59;
  std::optional<std::vector<std::string>> texts = split_recipe(site);
  if (!texts || site.signature.result != loaded_class(KnownClass::String))
    return leave_to_jdk(site, "an unusual recipe");
  Class* helper = TRY(known_class(thread, KnownClass::StringConcatHelper));
  ClassWriter writer(fmt::format("{}$$Concat", known::name_of(KnownClass::String)), kVersion);
  const bool has_text = std::ranges::any_of(*texts, [](const std::string& text) { return !text.empty(); });
  if (has_text && !site.host.loader->is_boot()) make_as_secret_as(site.file, writer);
  if (needs_surrounder(site.signature, *texts)) {
    write_surrounding(writer, *texts);
  } else if (!ConcatenationWriter(*helper, site.signature, std::move(*texts)).write(writer)) {
    return leave_to_jdk(site, "the JDK lacks a helper");
  }
  if (writer.has_overflowed()) return leave_to_jdk(site, "its texts are too long");
  const std::vector<uint8_t> bytes = writer.finish();
  Definition definition;
  definition.bytes = bytes;
  definition.lookup = helper;
  definition.hidden = true;
  definition.lives_with_loader = is_permanent(site.host);
  Class* klass = TRY(define_class(thread, Loader::boot(), definition));
  HandleScope scope(thread);
  scope.root(klass->mirror);
  TRY(initialize_class(thread, *klass));
  TRY(keep_class_with_class(thread, site.host, *klass));
  return &klass->methods()[0];
}

}  // namespace ijen
