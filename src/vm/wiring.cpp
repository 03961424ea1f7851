#include "vm/wiring.h"

#include "base/flags.h"
#include "execution/client.h"
#include "image/make.h"
#include "jni/environment.h"
#include "jni/natives.h"
#include "journal/explanations.h"
#include "journal/listener.h"
#include "loading/client.h"
#include "loading/supplier.h"
#include "loading/unload.h"
#include "recorder/recorder.h"
#include "runtime/client.h"
#include "runtime/native_memory.h"
#include "runtime/strings.h"
#include "service/heap_dump.h"
#include "service/tools.h"
#include "tiering/installed/optimized_code.h"
#include "tiering/unloading.h"

namespace ijen {
namespace {

class VmHeapClient final : public HeapClient {
  void visit_permanent_classes(RefVisitor mark) override { ijen::visit_permanent_classes(mark); }
  void unload_classes(IsAlive is_alive) override { ijen::unload_classes(is_alive); }
  bool prepare_unloading(IsAlive is_alive, const SafepointTurn& turn) override {
    return drop_hints_of_dead_classes(is_alive, turn);
  }
  bool try_to_begin_unloading(const IsAlive& is_alive) override { return ijen::try_to_begin_unloading(is_alive); }
  void finish_unloading(IsAlive is_alive, const SafepointTurn& turn) override {
    ijen::finish_unloading(is_alive, turn);
  }
  void visit_class_references(RefVisitor update) override { ijen::visit_class_references(update); }
  bool has_dead_classes(FunctionRef<bool(Ref<>)> is_alive) override { return ijen::has_dead_classes(is_alive); }
  void visit_weak_tables(RefVisitor update) override {
    visit_interned_strings(update);
    visit_keepers_of_code(update);
  }
  void visit_young_weak_tables(size_t part, RefVisitor update, FunctionRef<bool(Ref<>)> is_young) override {
    visit_young_interned_strings(part, update, is_young);
  }
  void visit_constants(RefVisitor update) override { visit_objects_in_code(update); }
  void visit_recent_constants(RefVisitor update, FunctionRef<bool(Ref<>)> may_move) override {
    visit_objects_in_recent_code(update, may_move);
  }
  void find_constants_that_may_move(FunctionRef<bool(Ref<>)> may_move) override { make_code_recent_if(may_move); }
  void visit_constants_of_live_code(FunctionRef<bool(Ref<>)> is_alive, RefVisitor mark) override {
    ijen::visit_constants_of_live_code(is_alive, mark);
  }
  void give_back_native_memory(Thread& thread) override { ijen::give_back_native_memory(thread); }
};

constinit VmHeapClient for_heap;

class VmRuntimeClient final : public RuntimeClient {
  void thread_created(Thread& thread) override { create_jni_environment(thread); }
  void thread_ending(Thread& thread) override { destroy_jni_environment(thread); }
  void report_uncaught(Thread& thread, Handle<> exception, FunctionRef<void()> run_handler) override {
    const UncaughtScope explained(thread, exception);
    run_handler();
  }
  void first_out_of_memory(Thread& thread, std::string_view area) override {
    service::dump_heap_for_out_of_memory(thread, area);
  }
};
constinit VmRuntimeClient for_runtime;

class VmLoadingClient final : public LoadingClient {
  void assumed_final_is_overridden(Thread& thread, Method& method) override {
    invalidate_code_that_assumed_final(thread, method);
  }
  void before_initializer(Class& klass) override {
    if (flags.MakeBootImage != nullptr) image::judge_before_initializer(klass);
  }
  Throws<> register_event_class(Thread& thread, Class& klass) override {
    return recorder::register_event_class(thread, klass);
  }
  void after_initializer(Class& klass) override { retire_code_that_assumed_initializing(klass); }
};
constinit VmLoadingClient for_loading;

class VmExecutionClient final : public ExecutionClient {
  NativeBody body_of_native(Method& method) override {
    const NativeBody of_recorder = recorder::native_body_of(method);
    return of_recorder != nullptr ? of_recorder : native_body_of(method);
  }
};
constinit VmExecutionClient for_execution;

}  // namespace

void connect_interfaces() {
  heap::collection_listener.connect(service::as_collection_listener());
  class_supplier.connect(loading_as_class_supplier());
  runtime_client.connect(for_runtime);
  loading_journal.connect(journal_as_listener());
  loading_client.connect(for_loading);
  execution_client.connect(for_execution);
  tool_services.connect(service::as_tool_services());
  service::add_later_commands = recorder::add_commands;
}

HeapClient& heap_client() { return for_heap; }

}  // namespace ijen
