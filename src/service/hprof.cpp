#include "service/hprof.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/log.h"
#include "heap/heap.h"
#include "heap/trace/references.h"
#include "loading/loader.h"
#include "loading/unload.h"
#include "object/known.h"
#include "runtime/thread_view.h"
#include "runtime/virtual_threads.h"
#include "service/clock.h"
#include "service/hprof_records.h"
#include "thread/root_table.h"
#include "thread/stack_walk.h"

namespace ijen::service {
namespace {

constexpr size_t kId = HprofRecords::kIdSize;
// Every object names the stack that allocated it. This one is empty, and the threads' follow it.
constexpr uint32_t kNoTrace = 1;

// Null for any other object. The mirror of a primitive type is dumped as an instance of Class.
const Class* class_mirrored_by(Ref<> object) {
  if (object->klass().kind != ClassKind::Mirror || known::Class_vm_class.get(object) == 0) return nullptr;
  const Class& klass = class_of_mirror(object);
  return klass.is_primitive() ? nullptr : &klass;
}

Ref<> reference_at(Ref<> object, int32_t offset) { return *object->address_at<StoredRef>(offset); }

class HprofWriter {
 public:
  HprofWriter(DumpFile& file, std::span<Thread* const> threads) : file_(file), out_(file), threads_(threads) {}

  void write(const Thread* out_of_memory) {
    out_.bytes({"JAVA PROFILE 1.0.2", sizeof "JAVA PROFILE 1.0.2"});
    out_.u4(kId);
    out_.u8(start_time_millis() + to_millis(uptime_nanos()));
    begin_trace(kNoTrace, 0, 0);
    // A walk of their own, since readers want every class before the first object.
    heap::for_each_reachable(threads_, [&](Ref<> object) {
      if (const Class* klass = class_mirrored_by(object)) announce(*klass);
      if (is_virtual(object)) virtual_threads_.push_back(object);
    });
    auto has_run_out = [&](const ThreadView& view) { return view.is_on_top() && view.os_thread() == out_of_memory; };
    for_each_java_thread(
        [&](const ThreadView& view, uint32_t serial) { write_stack(view, serial, has_run_out(view)); });

    for (const Class* klass : order_) write_class(*klass);
    for_each_java_thread(
        [&](const ThreadView& view, uint32_t serial) { write_roots(view, serial, has_run_out(view)); });
    write_other_roots();
    heap::for_each_reachable(threads_, [&](Ref<> object) {
      if (file_.has_failed() || class_mirrored_by(object) != nullptr) return;
      if (object->klass().is_array()) {
        write_array(object.as<Array>());
      } else {
        write_instance(object);
      }
    });
    out_.begin(HprofRecord::HeapEnd, 0);
    out_.flush();
  }

 private:
  struct NamedField {
    uint64_t name;
    int32_t offset;
    BasicType type;
  };

  struct DumpedClass {
    uint32_t serial = 0;
    std::vector<NamedField> statics;  // In its mirror.
    std::vector<NamedField> fields;   // Those that it declares.
    const DumpedClass* super = nullptr;
    size_t instance_size = 0;  // In the file, with the inherited fields.
  };

  // Its record is written at the first use, which must come before the heap's items.
  uint64_t text_id(std::string_view text) {
    const auto [entry, is_new] = texts_.try_emplace(std::string(text), texts_.size() + 1);
    if (is_new) {
      out_.begin(HprofRecord::Text, kId + text.size());
      out_.u8(entry->second);
      out_.bytes(text);
    }
    return entry->second;
  }

  NamedField added_field(std::string_view name, int32_t offset) {
    return {text_id(fmt::format("<{}>", name)), offset, BasicType::Reference};
  }

  // The format gives a class no instance fields, so the references of its mirror become statics.
  void add_mirror_references(const Class& klass, std::vector<NamedField>& statics) {
    auto add = [&](std::string_view name, int32_t offset) {
      const bool has_own_place = offset == known::Class_classLoader.offset || offset == known::Class_signers.offset ||
                                 offset == known::Class_protectionDomain.offset;
      if (has_own_place || !reference_at(klass.mirror, offset) || statics.size() == UINT16_MAX) return;
      statics.push_back(added_field(offset == known::Class_constants.offset ? "resolved_references" : name, offset));
    };
    for (const Field& field : loaded_class(KnownClass::Class)->fields()) {
      if (!field.is_static() && field.type() == BasicType::Reference) add(field.name().text(), field.offset);
    }
    for_each_hidden_reference(KnownClass::Class, add);
  }

  static void for_each_hidden_reference(KnownClass holder, FunctionRef<void(std::string_view, int32_t)> visit) {
    known::for_each_field_of(holder, [&](const known::FieldRow& row) {
      const bool is_reference = basic_type_of(row.descriptor[0]) == BasicType::Reference;
      if (row.kind == known::FieldKind::Hidden && is_reference) visit(row.name, known::offset_of(row.id));
    });
  }

  void announce(const Class& klass) {
    std::vector<const Class*> unannounced;
    for (const Class* at = &klass; at != nullptr && !classes_.contains(at); at = at->super) unannounced.push_back(at);
    for (; !unannounced.empty(); unannounced.pop_back()) announce_below_its_super(*unannounced.back());
  }

  void announce_below_its_super(const Class& klass) {
    DumpedClass& dumped = classes_[&klass];
    order_.push_back(&klass);
    dumped.serial = order_.size();
    for (const Field& field : klass.fields()) {
      (field.is_static() ? dumped.statics : dumped.fields)
          .push_back({text_id(field.name().text()), field.offset, field.type()});
    }
    add_mirror_references(klass, dumped.statics);
    if (&klass == loaded_class(KnownClass::ClassLoader)) {
      for_each_hidden_reference(KnownClass::ClassLoader, [&](std::string_view name, int32_t offset) {
        dumped.fields.push_back(added_field(name, offset));
      });
    }
    if (klass.super != nullptr) {
      dumped.super = &classes_.at(klass.super);
      dumped.instance_size = dumped.super->instance_size;
    }
    for (const NamedField& field : dumped.fields) dumped.instance_size += HprofRecords::size_of(field.type);

    // Readers turn slashes into dots, so a hidden class's suffix is set off by a plus, as in HotSpot's dumps.
    std::string name(klass.name.text());
    std::ranges::replace(name, '.', '+');
    const uint64_t name_id = text_id(name);
    out_.begin(HprofRecord::LoadClass, 8 + 2 * kId);
    out_.u4(dumped.serial);
    out_.id(klass.mirror);
    out_.u4(kNoTrace);
    out_.u8(name_id);
  }

  // An unmounted virtual thread is no root, but readers show a thread's stack only if the dump calls it one.
  void for_each_java_thread(FunctionRef<void(const ThreadView&, uint32_t serial)> visit) {
    uint32_t serial = 0;
    for (Thread* thread : threads_) {
      if (thread->java.object) visit(ThreadView::of_platform_thread(*thread), ++serial);
    }
    for (const Ref<> object : virtual_threads_) {
      if (const std::optional<ThreadView> view = ThreadView::of(object)) visit(*view, ++serial);
    }
  }

  void begin_trace(uint32_t serial, uint32_t thread_serial, size_t depth) {
    out_.begin(HprofRecord::Trace, 12 + depth * kId);
    out_.u4(serial);
    out_.u4(thread_serial);
    out_.u4(depth);
  }

  void write_frame(const Method& method, Bci bci) {
    constexpr int kNativeLine = -3;
    const Class& holder = *method.holder;
    announce(holder);
    const std::optional<Name> source = method.file().source_file();
    const uint64_t texts[] = {text_id(method.name().text()), text_id(method.descriptor().text()),
                              text_id(source ? source->text() : "Unknown Source")};
    out_.begin(HprofRecord::Frame, 4 * kId + 8);
    out_.u8(++frame_count_);
    for (const uint64_t text : texts) out_.u8(text);
    out_.u4(classes_.at(&holder).serial);
    out_.u4(method.is(acc::kNative) ? kNativeLine : method.file().line_number(*method.info, bci));
  }

  void write_stack(const ThreadView& view, uint32_t serial, bool is_out_of_memory) {
    const uint64_t before = frame_count_;
    if (is_out_of_memory) {
      write_frame(*declared_like(*loaded_class(KnownClass::OutOfMemoryError), KnownMethod::OutOfMemoryError_new),
                  kFirstBci);
    }
    for (const JavaFrame& frame : view.frames()) write_frame(frame.method(), frame.bci());
    begin_trace(kNoTrace + serial, serial, frame_count_ - before);
    for (uint64_t frame = before + 1; frame <= frame_count_; ++frame) out_.u8(frame);
  }

  void write_root(HprofItem kind, Ref<> object, std::initializer_list<uint32_t> numbers = {}) {
    if (!object) return;
    out_.begin(kind, kId + 4 * numbers.size());
    out_.id(object);
    for (const uint32_t number : numbers) out_.u4(number);
  }

  void write_roots(const ThreadView& view, uint32_t serial, bool is_out_of_memory) {
    write_root(HprofItem::ThreadRoot, view.object(), {serial, kNoTrace + serial});
    const uint32_t newest_depth = is_out_of_memory ? 1 : 0;
    uint32_t depth = newest_depth;
    const uint8_t* last_base = nullptr;
    for (const JavaFrame& frame : view.frames()) {
      // Inlined methods share a frame, whose references go to the innermost.
      if (std::exchange(last_base, frame.base()) != frame.base()) {
        frame.visit_references([&](StoredRef& object) { write_root(HprofItem::FrameRoot, object, {serial, depth}); });
      }
      ++depth;
    }
    for (const LockEntry& entry : view.locks()) write_root(HprofItem::MonitorRoot, entry.object);
    if (!view.is_on_top()) return;

    constexpr uint32_t kNoFrame = UINT32_MAX;
    // Readers list these under a frame, so they go to the newest.
    const uint32_t holder = view.newest() ? newest_depth : kNoFrame;
    const Thread& thread = *view.os_thread();
    for (const Ref<> local : thread.handles.in_use()) write_root(HprofItem::LocalRoot, local, {serial, holder});
    for (const Ref<> held :
         {thread.exception, thread.java.async_exception, thread.java.awaited, thread.java.scoped_value_cache}) {
      write_root(HprofItem::LocalRoot, held, {serial, holder});
    }
  }

  void write_other_roots() {
    auto write_other = [&](StoredRef& object) { write_root(HprofItem::OtherRoot, object); };
    for (Thread* thread : threads_) {
      if (!thread->java.object) thread->visit_roots(write_other);
    }
    heap::visit_pending_list(write_other);
    strong_roots().visit([&](StoredRef& object) {
      if (!object) return;
      out_.begin(HprofItem::GlobalRoot, 2 * kId);
      out_.id(object);
      out_.u8(reinterpret_cast<uintptr_t>(&object));
    });
    visit_permanent_classes([&](StoredRef& mirror) {
      write_root(mirror && class_mirrored_by(mirror) != nullptr ? HprofItem::ClassRoot : HprofItem::OtherRoot, mirror);
    });
  }

  void write_class(const Class& klass) {
    const DumpedClass& dumped = classes_.at(&klass);
    size_t size = 7 * kId + 8 + 6 + (dumped.statics.size() + dumped.fields.size()) * (kId + 1);
    for (const NamedField& field : dumped.statics) size += HprofRecords::size_of(field.type);
    out_.begin(HprofItem::Class, size);
    out_.id(klass.mirror);
    out_.u4(kNoTrace);
    out_.id(klass.super != nullptr ? klass.super->mirror : nullptr);
    for (const int32_t offset :
         {known::Class_classLoader.offset, known::Class_signers.offset, known::Class_protectionDomain.offset}) {
      out_.id(reference_at(klass.mirror, offset));
    }
    for (int reserved = 0; reserved < 2; ++reserved) out_.id(nullptr);
    out_.u4(dumped.instance_size);
    out_.u2(0);  // Constants.
    out_.u2(dumped.statics.size());
    for (const NamedField& field : dumped.statics) {
      out_.u8(field.name);
      out_.type(field.type);
      out_.value(field.type, klass.mirror->address_at<uint8_t>(field.offset));
    }
    out_.u2(dumped.fields.size());
    for (const NamedField& field : dumped.fields) {
      out_.u8(field.name);
      out_.type(field.type);
    }
  }

  void write_instance(Ref<> object) {
    const DumpedClass& dumped = classes_.at(&object->klass());
    out_.begin(HprofItem::Instance, 2 * kId + 8 + dumped.instance_size);
    out_.id(object);
    out_.u4(kNoTrace);
    out_.id(object->klass().mirror);
    out_.u4(dumped.instance_size);
    for (const DumpedClass* part = &dumped; part != nullptr; part = part->super) {
      for (const NamedField& field : part->fields) out_.value(field.type, object->address_at<uint8_t>(field.offset));
    }
  }

  void write_array(Ref<Array> array) {
    const Class& klass = array->klass();
    const BasicType type = klass.element_type;
    const bool of_objects = type == BasicType::Reference;
    const size_t header_size = kId + 8 + (of_objects ? kId : 1), element_size = HprofRecords::size_of(type);
    size_t length = array->length();
    if (const size_t longest = (HprofRecords::kLargestItem - header_size) / element_size; length > longest) {
      warn("cannot dump array of type {}[] with length {}; truncating to length {}", type_keyword(type), length,
           longest);
      length = longest;
    }
    out_.begin(of_objects ? HprofItem::ObjectArray : HprofItem::PrimitiveArray, header_size + length * element_size);
    out_.id(array);
    out_.u4(kNoTrace);
    out_.u4(length);
    if (of_objects) {
      out_.id(klass.mirror);
    } else {
      out_.type(type);
    }
    const char* elements = array->address_at<char>(Array::data_offset(type));
    if (element_size == 1) return out_.bytes({elements, length});
    for (size_t i = 0; i < length; ++i) out_.value(type, elements + (i << size_shift(type)));
  }

  DumpFile& file_;
  HprofRecords out_;
  std::span<Thread* const> threads_;
  std::vector<StoredRef> virtual_threads_;
  std::unordered_map<std::string, uint64_t> texts_;
  std::unordered_map<const Class*, DumpedClass> classes_;
  std::vector<const Class*> order_;  // Each after its superclass.
  uint64_t frame_count_ = 0;
};

}  // namespace

void write_hprof(DumpFile& file, std::span<Thread* const> threads, const Thread* out_of_memory) {
  HprofWriter(file, threads).write(out_of_memory);
}

}  // namespace ijen::service
