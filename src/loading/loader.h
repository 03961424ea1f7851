// The VM's side of a class loader: its namespace, its modules and the memory of its classes.
#pragma once

#include <string>

#include "loading/class_space.h"
#include "loading/name_table.h"
#include "loading/number_set.h"
#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

struct LoaderModules;

// A Loader lives as long as its Java object, so whoever uses one across a safepoint holds that object or one of its
// classes.
class Loader {
 public:
  static Loader& boot();
  // Of a java.lang.ClassLoader, made on first use; null gives the boot loader. No safepoint.
  static Loader& of(Ref<> object);

  Handle<> object() const;  // Null for the boot loader.
  // Only to read it: this does not keep it alive. Null also once it has died.
  Ref<> peek_at_object() const { return object_ != nullptr ? barrier::peek_weak(object_) : nullptr; }
  bool is_boot() const { return kind_ == Kind::Boot; }
  bool is_platform() const { return kind_ == Kind::Platform; }
  // The boot, platform and application loaders, which never die.
  bool is_built_in() const { return is_built_in(kind_); }
  // As error messages have it: 'bootstrap', 'app' or com.example.Loader @1b6d3586.
  std::string name_and_id() const;

  // A class that this loader defined or is recorded as having initiated, or null. No safepoint.
  Class* find(Name name) const { return table_.find(name); }

  // The rest is for loading/.

  // Never used for another loader. The boot loader's is 0.
  uint32_t serial() const { return serial_; }
  // One of those in which reflection defines its accessors.
  bool is_for_reflection() const { return kind_ == Kind::Reflection; }
  // The loader that resolves names for this one's classes: itself, or the parent of one that is for reflection.
  // That may be for reflection too, since an accessor is made through an accessor of its own constructor.
  Loader& resolver() const { return *resolver_; }
  bool is_parallel_capable() const { return parallel_capable_; }
  bool verifies() const;
  // Whether this loader's object holds `other` anyway.
  bool outlived_by(const Loader& other) const;

  ClassSpace& space() { return space_; }
  Meta<const char>& latest_source() { return latest_source_; }  // For the journal.
  Mutex<LockRank::Loading>& mutex() const { return loading_mutex.stripe(serial_); }
  // These two need that mutex.
  void add(Class& klass) { table_.add(klass, space_); }
  LoaderModules& modules();
  // The pairs of a protection domain and a class that load.cpp need not ask the security manager about. Adding
  // one needs the mutex.
  NumberSet& approved_accesses() { return approved_accesses_; }
  // Whether any constraint may name it. It is set with the mutex, and never cleared.
  std::atomic<bool>& is_constrained() { return is_constrained_; }

  // From when it leaves the list of all until it is freed.
  bool is_dead() const { return dead_; }
  // With loading_mutex or at a safepoint.
  static void for_each(FunctionRef<void(Loader&)> visit);
  static void for_each_built_in(FunctionRef<void(Loader&)> visit);
  static std::vector<Loader*> unlist_dead(FunctionRef<bool(Ref<>)> is_alive);
  bool is_kept_by(FunctionRef<bool(Ref<>)> is_alive) const;
  // One that has been unlisted.
  void free() { delete this; }

  // For the boot image, whose classes are all the boot loader's. The first lets those of a built-in loader die, and the
  // second frees their memory when they have.
  void let_classes_die();
  void start_afresh();
  // Leaves the boot loader alone, as it is before the module system starts.
  static void forget_module_graph();
  // Shows where each built-in loader and each of their modules keeps the root of its object.
  static void for_each_root(FunctionRef<void(StoredRef*& root)> visit);

 private:
  enum class Kind : uint8_t { Boot, Platform, Application, Reflection, Custom };
  static bool is_built_in(Kind kind) { return kind != Kind::Reflection && kind != Kind::Custom; }

  explicit Loader(Kind kind);
  ~Loader();
  static Loader& create(Ref<> object);

  NameTable<Class> table_;
  Kind kind_;
  bool parallel_capable_ = true;
  bool dead_ = false;
  std::atomic<bool> is_constrained_ = false;
  uint32_t serial_ = 0;
  Meta<const char> latest_source_;
  StoredRef* object_ = nullptr;  // A weak root, unless the loader is built in.
  Loader* resolver_ = this;
  Loader* next_ = nullptr;  // In the list of all, which starts with the boot loader.
  Loader* next_built_in_ = nullptr;
  LoaderModules* modules_ = nullptr;
  NumberSet approved_accesses_;
  ClassSpace space_;
};

// Once initPhase3 has made it; null before.
Loader* system_loader();
void set_system_loader(Loader& loader);

}  // namespace ijen
