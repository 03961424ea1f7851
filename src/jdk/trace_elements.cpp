#include "jdk/trace_elements.h"

#include "classfile/spelling.h"
#include "loading/loader.h"
#include "loading/modules.h"
#include "object/known.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

constexpr int32_t kNativeLine = -2;

Throws<> set_interned(Thread& thread, Handle<> object, KnownField<Ref<>> field, std::string_view text) {
  const Ref<> string = TRY(intern(thread, text));
  field.set(object, string);
  return {};
}

}  // namespace

Throws<> describe_frame(Thread& thread, Handle<> element, RecordedFrame frame) {
  const Method& method = frame.method();
  Class& holder = *method.holder;
  known::StackTraceElement_declaringClassObject.set(element, holder.mirror);
  known::StackTraceElement_lineNumber.set(
      element, method.is(acc::kNative) ? kNativeLine : method.file().line_number(*method.info, frame.bci));
  if (const Handle<> loader = holder.loader->object()) {
    known::StackTraceElement_classLoaderName.set(element, known::ClassLoader_name.get(loader));
  }

  const Ref<> class_name = TRY(class_name_string(thread, holder));
  known::StackTraceElement_declaringClass.set(element, class_name);
  TRY(set_interned(thread, element, known::StackTraceElement_methodName, method.name().text()));
  if (const std::optional<Name> file = method.file().source_file()) {
    TRY(set_interned(thread, element, known::StackTraceElement_fileName, file->text()));
  }

  const Module* module = holder.module;
  if (module == nullptr || !module->is_named()) return {};
  TRY(set_interned(thread, element, known::StackTraceElement_moduleName, module->name()));
  if (module->version().empty()) return {};
  return set_interned(thread, element, known::StackTraceElement_moduleVersion, module->version());
}

Throws<Ref<>> class_name_string(Thread& thread, Class& klass) {
  if (!known::Class_name.get(klass.mirror)) {
    const std::string name = klass.is_primitive() ? type_keyword(klass.element_type) : klass.java_name();
    TRY(set_interned(thread, mirror_of(klass), known::Class_name, name));
  }
  return known::Class_name.get(klass.mirror);
}

}  // namespace ijen
