// Ijen.leaks: the loaders that were closed but are strongly reachable, and in words how.
#include <algorithm>
#include <unordered_map>

#include "base/memory_budget.h"
#include "explain/json_lines.h"
#include "explain/spelling.h"
#include "journal/describe.h"
#include "runtime/exceptions.h"
#include "runtime/native_memory.h"
#include "runtime/strings.h"
#include "service/strong_paths.h"
#include "service/tool_commands.h"
#include "service/tool_reports.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

constexpr size_t kStepsAtEachEnd = 25;

bool is_mirror_of_class(Ref<> object) {
  return object->klass().kind == ClassKind::Mirror && known::Class_vm_class.get(object) != 0;
}

bool is_thread_local_entry(Ref<> object) { return is_exactly(object, KnownClass::ThreadLocalEntry); }

const Field* reference_field_at(const Class& klass, int64_t offset, bool is_static) {
  for (const Field& field : klass.fields()) {
    if (field.offset == offset && field.is_static() == is_static) return &field;
  }
  return is_static || klass.super == nullptr ? nullptr : reference_field_at(*klass.super, offset, false);
}

std::string name_of_link(Ref<> holder, std::optional<int64_t> offset) {
  if (!offset) return "its class";
  const Class& klass = holder->klass();
  if (klass.is_array()) {
    return fmt::format("element {}", (*offset - Array::data_offset(BasicType::Reference)) / sizeof(StoredRef));
  }
  if (is_mirror_of_class(holder)) {
    if (offset == known::Class_classLoader.offset) return "its loader";
    if (offset == known::Class_constants.offset) return "its resolved constants";
    if (offset == known::Class_protectionDomain.offset) return "its protection domain";
    if (const Field* field = reference_field_at(class_of_mirror(holder), *offset, true)) {
      return fmt::format("static field {}", field->name().text());
    }
  }
  const Field* field = reference_field_at(klass, *offset, false);
  return field != nullptr ? fmt::format("field {}", field->name().text()) : "what the VM keeps with it";
}

std::string name_of_root(const PathRoot& root) {
  const std::string thread = root.thread != nullptr ? fmt::format("thread \"{}\"", name_of_thread(*root.thread)) : "";
  switch (root.kind) {
    case PathRoot::Kind::Frame: {
      const Class& holder = *root.method->holder;
      const int line = root.method->is(acc::kNative) ? -1 : holder.file->line_number(*root.method->info, root.bci);
      return fmt::format("{}, in {}.{}{}", thread, holder.java_name(), root.method->name().text(),
                         line >= 0 ? fmt::format(" at line {}", line) : "");
    }
    case PathRoot::Kind::ThreadObject: return "a live thread";
    case PathRoot::Kind::InVm: return thread + ", in native code or a lock";
    case PathRoot::Kind::Class: return "a built-in loader";
    case PathRoot::Kind::Global: break;
  }
  return "a global reference of JNI or the VM";
}

const char* kind_of_hold(const StrongPath& path) {
  if (std::ranges::any_of(path.objects, is_thread_local_entry)) return held_by::kThreadLocal;
  if (path.root.kind == PathRoot::Kind::ThreadObject) return held_by::kThreadField;
  if (path.root.thread != nullptr) return held_by::kRunningThread;
  return path.root.kind == PathRoot::Kind::Class ? held_by::kStaticField : held_by::kOther;
}

class LeakWriter {
 public:
  LeakWriter() {
    for_each_space([&](ClassSpace& space) {
      for (const Class* klass = space.classes; klass != nullptr; klass = klass->next) {
        if (klass->file != nullptr && is_published(*klass)) note(*klass);
      }
    });
  }

  Leak describe(const StrongPath& path) {
    Loader& loader = Loader::of(path.objects.back());
    const std::string thread = path.root.thread != nullptr ? name_of_thread(*path.root.thread) : "";
    const Contents& contents = contents_[&loader];
    return {describe_loader(loader), explain::path_of_url(contents.source),
            contents.classes,        contents.bytes,
            kind_of_hold(path),      thread,
            steps_of(path)};
  }

 private:
  struct Contents {
    std::string_view source;
    int64_t classes = 0;
    int64_t bytes = 0;
  };

  void note(const Class& klass) {
    Contents& contents = contents_[klass.loader];
    // The newest class comes first.
    if (!klass.has(trait::kHidden) && !source_of(klass).empty()) contents.source = source_of(klass);
    ++contents.classes;
    contents.bytes += static_cast<int64_t>(klass.file->block_size());
    for (const Field& field : klass.fields()) {
      if (!field.is_static() || field.type() != BasicType::Reference) continue;
      const Ref<> value = klass.mirror->get<Ref<>>(field.offset);
      if (is_instance(value, KnownClass::ThreadLocal)) {
        thread_local_fields_.emplace(value.bits(), &field);
      }
    }
  }

  // A thread local has no name, but mostly it is in a static field.
  std::string name_of_entry(Ref<> entry) const {
    const Ref<> key = *known::Reference_referent.address(entry);
    if (!key) return "the entry of a thread local that is gone";
    const auto found = thread_local_fields_.find(key.bits());
    if (found == thread_local_fields_.end()) return "the entry of a thread local, a " + key->klass().java_name();
    const Field& field = *found->second;
    return fmt::format("the entry of the thread local {}.{}", field.holder->java_name(), field.name().text());
  }

  std::string name_of_object(Ref<> object) const {
    if (is_mirror_of_class(object)) return "class " + class_of_mirror(object).java_name();
    if (is_thread_local_entry(object)) return name_of_entry(object);
    if (is_instance(object, KnownClass::ClassLoader)) return "loader " + Loader::of(object).name_and_id();
    std::string name = object->klass().innermost_element().java_name();
    for (const Class* klass = &object->klass(); klass->is_array(); klass = klass->component) name += "[]";
    const Ref<> thread_name = is_instance(object, KnownClass::Thread) ? known::Thread_name.get(object) : nullptr;
    return thread_name ? fmt::format("{} \"{}\"", name, to_utf8(thread_name)) : name;
  }

  std::vector<PathStep> steps_of(const StrongPath& path) const {
    struct Hop {
      Ref<> from, to;
      std::optional<int64_t> offset;
      int64_t times = 1;
    };
    std::vector<Hop> hops;
    for (size_t i = 1; i < path.objects.size(); ++i) {
      const Hop hop{path.objects[i - 1], path.objects[i], offset_of_reference(path.objects[i - 1], path.objects[i])};
      auto is_alike = [&](Ref<> other) { return &other->klass() == &hop.to->klass() && !is_mirror_of_class(other); };
      if (!hops.empty() && hops.back().offset == hop.offset && is_alike(hops.back().from) && is_alike(hop.from)) {
        hops.back().to = hop.to;
        ++hops.back().times;
      } else {
        hops.push_back(hop);
      }
    }
    std::vector<PathStep> steps{{name_of_root(path.root), name_of_object(path.objects[0])}};
    for (size_t i = 0; i < hops.size(); ++i) {
      if (i == kStepsAtEachEnd && hops.size() > 3 * kStepsAtEachEnd) {
        i = hops.size() - kStepsAtEachEnd;
        steps.push_back({fmt::format("{} more steps", i - kStepsAtEachEnd), name_of_object(hops[i].from)});
      }
      steps.push_back({name_of_link(hops[i].from, hops[i].offset), name_of_object(hops[i].to), hops[i].times});
    }
    return steps;
  }

  std::unordered_map<uint32_t, const Field*> thread_local_fields_;  // By the bits of the object.
  std::unordered_map<const Loader*, Contents> contents_;
};

}  // namespace

Throws<std::string> report_leaks(Thread& thread, const CommandInput& /*input*/) {
  LeakReport report;
  bool is_complete = false;
  at_safepoint(thread, "FindLeaks", [&](std::span<Thread* const> threads) {
    // Asking must not get a container killed.
    const StrongPaths paths(threads,
                            memory_budget() ? std::max<int64_t>(room_in_budget(), 0) + budget_margin() / 2 : SIZE_MAX);
    is_complete = paths.is_complete();
    if (!is_complete) return;
    LeakWriter writer;
    report.objects = static_cast<int64_t>(paths.size());
    for (size_t number = 0; number < paths.size(); ++number) {
      const Ref<> object = paths.object(number);
      if (is_instance(object, KnownClass::ClassLoader) && is_closed_loader(object)) {
        report.leaks.push_back(writer.describe(paths.path_to(number)));
      }
    }
  });
  give_back_native_memory(thread);
  if (!is_complete)
    return raise(thread, JavaError::UnsupportedOperation, "the memory budget has no room for the search");
  std::ranges::sort(report.leaks, {}, [](const Leak& leak) { return leak.loader.id; });
  std::string json;
  explain::append_json(json, report);
  return json + "\n";
}

}  // namespace ijen::service
