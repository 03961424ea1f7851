#include "runtime/exceptions.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "base/process_files.h"
#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "object/observer.h"
#include "runtime/allocation.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/class_supplier.h"
#include "runtime/client.h"
#include "runtime/native_memory.h"
#include "runtime/strings.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

constexpr std::string_view kHeapSpace = "Java heap space";
constexpr std::string_view kMetaspace = "Metaspace";

// For when not even the error fits. They have no stack trace.
StoredRef* spare_heap_error = nullptr;
StoredRef* spare_metaspace_error = nullptr;
// Heap that is given up for the stack trace of the first such error, which is what leads to a leak.
constinit std::atomic<StoredRef*> reserve = nullptr;
constexpr int32_t kReserveBytes = 32 * KiB;

KnownClass class_id_of(JavaError error) { return static_cast<KnownClass>(error); }

Throws<Class*> class_of(Thread& thread, JavaError error) {
  return class_supplier->known_class(thread, class_id_of(error));
}

// Through the constructor that has the parameters of one of Throwable's: `argument`, or none.
Throws<Ref<>> construct(Thread& thread, Class& klass, KnownMethod like, Handle<> argument) {
  TRY(class_supplier->initialize(thread, klass));
  Method* constructor = declared_like(klass, like);
  if (constructor == nullptr) {
    return raise(thread, JavaError::NoSuchMethod, "{}: method 'void <init>({})' not found", klass.java_name(),
                 source_parameter_list(known::descriptor_of(like)));
  }
  HandleScope scope(thread);
  const Handle<> throwable = scope.root(TRY(new_instance(thread, klass)));
  const Argument arguments[] = {throwable, argument};
  TRY(call_java(thread, *constructor, Arguments(arguments, constructor->info->argument_slots)));
  return throwable.get();
}

Throws<Ref<>> construct(Thread& thread, Class& klass, Handle<> message) {
  return construct(thread, klass, message ? KnownMethod::Throwable_new_message : KnownMethod::Throwable_new, message);
}

// For an error that comes before the class library could make it.
[[noreturn]] void fail_to_start(JavaError error, std::string_view message) {
  const std::string name = known::java_name_of(class_id_of(error));
  write_console(Console::Out, fmt::format("Error occurred during initialization of VM\n{}: {}\n", name, message));
  exit_after_failure();
}

Throws<Ref<>> construct(Thread& thread, JavaError error, std::string_view message) {
  if (loaded_class(KnownClass::ThreadGroup) == nullptr) fail_to_start(error, message);
  HandleScope scope(thread);
  Class* klass = TRY(class_of(thread, error));
  return construct(thread, *klass, scope.root(TRY(new_string(thread, message))));
}

// Runs no Java code. Throwable's own methods expect that of these errors.
Throws<Ref<>> make_bare(Thread& thread, JavaError error, std::string_view message, bool with_trace) {
  HandleScope scope(thread);
  Class* klass = TRY(class_of(thread, error));
  const Handle<> throwable = scope.root(TRY(new_instance(thread, *klass)));
  if (!message.empty()) {
    const Ref<> text = TRY(new_string(thread, message));
    known::Throwable_detailMessage.set(throwable, text);
  }
  if (with_trace) fill_in_stack_trace(thread, throwable);
  return throwable.get();
}

void run_commands(Thread& thread, std::string commands) {
  commands = with_process_id(std::move(commands));
  write_console(Console::Out, fmt::format("#   Executing /bin/sh -c \"{}\"...\n", commands));
  const Stopped stopped(thread);
  if (std::system(commands.c_str()) < 0) warn("Cannot run OnOutOfMemoryError");  // NOLINT(cert-env33-c)
}

// Null if it does not fit. The heap has just been collected in vain; again would only be slow.
Ref<> make_out_of_memory(Thread& thread, std::string_view area) {
  thread.mutator.may_collect = false;
  const Ref<> error = make_bare(thread, JavaError::OutOfMemory, area, true).take();
  thread.mutator.may_collect = true;
  return error;
}

bool give_up_reserve(Thread& thread) {
  StoredRef* place = reserve.exchange(nullptr);
  if (place == nullptr) return false;
  thread.exception = nullptr;
  strong_roots().remove(place);
  heap::collect(thread, CollectionCause::AllocationFailure);
  return true;
}

// What the operator has asked for at the first OutOfMemoryError.
void report_out_of_memory(Thread& thread, std::string_view area) {
  static std::atomic<bool> reported = false;
  if (reported.exchange(true)) return;
  runtime_client->first_out_of_memory(thread, area);
  if (flags.OnOutOfMemoryError != nullptr) {
    write_console(Console::Out, fmt::format("#\n# java.lang.OutOfMemoryError: {}\n# -XX:OnOutOfMemoryError=\"{}\"\n",
                                            area, flags.OnOutOfMemoryError));
    run_commands(thread, flags.OnOutOfMemoryError);
  }
  if (flags.CrashOnOutOfMemoryError) {
    write_console(Console::Out, fmt::format("Aborting due to java.lang.OutOfMemoryError: {}\n", area));
    fatal("OutOfMemory encountered: {}", area);
  }
  if (flags.ExitOnOutOfMemoryError) {
    write_console(Console::Out, fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", area));
    remove_process_files();
    _exit(3);
  }
}

// The error may strike while the JDK is changing them. It then finds them again from the frames.
void forget_scoped_values(Thread& thread) {
  thread.java.scoped_value_cache = nullptr;
  if (thread.java.current) known::Thread_scopedValueBindings.set(thread.java.current, nullptr);
}

}  // namespace

Thrown raise(Thread& thread, JavaError error) {
  thread.exception = nullptr;
  Class* klass = TRY(class_of(thread, error));
  return raise_instance(thread, *klass, nullptr);
}

Thrown raise_text(Thread& thread, JavaError error, std::string_view message) {
  thread.exception = nullptr;
  return thread.rethrow(TRY(construct(thread, error, message)));
}

Thrown raise_formatted(Thread& thread, JavaError error, fmt::string_view format, fmt::format_args args) {
  return raise_text(thread, error, fmt::vformat(format, args));
}

Thrown raise_caused(Thread& thread, JavaError error, std::string_view message, Handle<> cause) {
  thread.exception = nullptr;
  HandleScope scope(thread);
  const Handle<> throwable = scope.root(TRY(construct(thread, error, message)));
  if (cause) TRY(upcall(thread, KnownMethod::Throwable_initCause, {throwable, cause}));
  return thread.rethrow(throwable);
}

Thrown wrap_pending(Thread& thread, JavaError wrapper) {
  HandleScope scope(thread);
  const Handle<> cause = scope.root(thread.take_exception());
  Class* klass = TRY(class_of(thread, wrapper));
  return thread.rethrow(TRY(construct(thread, *klass, KnownMethod::Throwable_new_cause, cause)));
}

Thrown raise_instance(Thread& thread, Class& klass, Handle<> message) {
  thread.exception = nullptr;
  return thread.rethrow(TRY(construct(thread, klass, message)));
}

Thrown raise_out_of_memory(Thread& thread, std::string_view area) {
  if (spare_heap_error == nullptr) fail_to_start(JavaError::OutOfMemory, area);
  thread.exception = nullptr;
  if (thread.mutator.may_collect) {
    if (area == kHeapSpace && heap::is_held_by_budget()) report_exhausted_budget(thread, "a larger Java heap");
    report_out_of_memory(thread, area);
    if (is_observed(Notice::Exhaustion)) observer->exhausted(thread, area);
    Ref<> error = make_out_of_memory(thread, area);
    const bool has_trace = error && known::Throwable_backtrace.get(error);
    if (!has_trace && give_up_reserve(thread)) error = make_out_of_memory(thread, area);
    if (error) return thread.rethrow(error);
  }
  return thread.rethrow(barrier::load(area == kMetaspace ? spare_metaspace_error : spare_heap_error));
}

Thrown raise_stack_overflow(Thread& thread) {
  if (spare_heap_error == nullptr) fail_to_start(JavaError::StackOverflow, "the stack is too small to start the VM");
  thread.exception = nullptr;
  if (known::has_virtual_threads()) forget_scoped_values(thread);
  return thread.rethrow(TRY(make_bare(thread, JavaError::StackOverflow, {}, true)));
}

bool pending_is(Thread& thread, JavaError error) { return is_instance(thread.exception, class_id_of(error)); }

Throws<> prepare_errors(Thread& thread) {
  for (const JavaError error :
       {JavaError::OutOfMemory, JavaError::StackOverflow, JavaError::NullPointer, JavaError::ClassCast,
        JavaError::ArrayStore, JavaError::Arithmetic, JavaError::IllegalMonitorState, JavaError::IllegalArgument}) {
    Class* klass = TRY(class_of(thread, error));
    TRY(class_supplier->initialize(thread, *klass));
  }
  spare_metaspace_error = strong_roots().add(TRY(make_bare(thread, JavaError::OutOfMemory, kMetaspace, false)));
  spare_heap_error = strong_roots().add(TRY(make_bare(thread, JavaError::OutOfMemory, kHeapSpace, false)));
  reserve = strong_roots().add(TRY(new_primitive_array(thread, BasicType::Byte, kReserveBytes)));
  return {};
}

}  // namespace ijen
