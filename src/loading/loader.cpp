#include "loading/loader.h"

#include "base/flags.h"
#include "base/imaged.h"
#include "loading/packages.h"
#include "object/known.h"
#include "runtime/strings.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

constinit std::atomic<Loader*> the_system_loader = nullptr;
IMAGED Loader* the_boot_loader = nullptr;
IMAGED uint32_t last_serial = 0;

Loader* existing_loader(Ref<> object) {
  return reinterpret_cast<Loader*>(__atomic_load_n(known::ClassLoader_vm_loader.address(object), __ATOMIC_ACQUIRE));
}

}  // namespace

Loader::Loader(Kind kind)
    : kind_(kind), space_(is_built_in() ? ClassSpace::Life::Permanent : ClassSpace::Life::WithLoader) {}

Loader::~Loader() {
  if (modules_ != nullptr) std::destroy_at(modules_);
  weak_roots().remove(object_);
}

Loader& Loader::boot() {
  if (the_boot_loader == nullptr) [[unlikely]]
    the_boot_loader = new (metaspace::permanent().allocate(sizeof(Loader))) Loader(Kind::Boot);
  return *the_boot_loader;
}

Loader& Loader::of(Ref<> object) {
  if (!object) return boot();
  Loader* existing = existing_loader(object);
  return existing != nullptr ? *existing : create(object);
}

Loader& Loader::create(Ref<> object) {
  Kind kind = Kind::Custom;
  if (is_instance(object, KnownClass::PlatformClassLoader)) kind = Kind::Platform;
  if (is_instance(object, KnownClass::AppClassLoader)) kind = Kind::Application;
  if (is_instance(object, KnownClass::DelegatingClassLoader)) kind = Kind::Reflection;
  Loader* parent = kind == Kind::Reflection ? &of(known::ClassLoader_parent.get(object)) : nullptr;

  // The list of loaders hangs from the boot loader.
  const Locked locked(boot().mutex());
  if (Loader* existing = existing_loader(object)) return *existing;
  auto* loader =
      is_built_in(kind) ? new (metaspace::permanent().allocate(sizeof(Loader))) Loader(kind) : new Loader(kind);
  loader->serial_ = ++last_serial;
  loader->parallel_capable_ = static_cast<bool>(known::ClassLoader_parallelLockMap.get(object));
  loader->object_ = (loader->is_built_in() ? strong_roots() : weak_roots()).add(object);
  if (parent != nullptr) loader->resolver_ = parent;
  loader->next_ = std::exchange(boot().next_, loader);
  if (loader->is_built_in()) loader->next_built_in_ = std::exchange(boot().next_built_in_, loader);
  __atomic_store_n(known::ClassLoader_vm_loader.address(object), reinterpret_cast<int64_t>(loader), __ATOMIC_RELEASE);
  return *loader;
}

Handle<> Loader::object() const {
  if (object_ == nullptr) return {};
  barrier::load_weak(object_);  // The handle does not take hold of it.
  return Handle<>(object_);
}

std::string Loader::name_and_id() const {
  if (is_boot()) return "'bootstrap'";
  const Ref<> loader = peek_at_object();
  if (!loader) return "<unloaded>";
  const Ref<> text = known::ClassLoader_nameAndId.get(loader);
  return text ? to_utf8(text) : loader->klass().java_name();
}

bool Loader::verifies() const { return is_boot() ? flags.BytecodeVerificationLocal : flags.BytecodeVerificationRemote; }

bool Loader::outlived_by(const Loader& other) const {
  if (other.is_built_in()) return true;
  // Reflection can bend a chain of parents into a circle.
  constexpr int kMostParents = 32;
  Ref<> ancestor = object();
  for (int i = 0; ancestor && i < kMostParents; ++i, ancestor = known::ClassLoader_parent.get(ancestor)) {
    if (ancestor == other.object().get()) return true;
  }
  return false;
}

LoaderModules& Loader::modules() {
  if (modules_ == nullptr) modules_ = arena_for_modules(*this).make<LoaderModules>(*this);
  return *modules_;
}

void Loader::for_each(FunctionRef<void(Loader&)> visit) {
  unlist_dead_classes_if_due();
  for (Loader* loader = &boot(); loader != nullptr; loader = loader->next_) visit(*loader);
}

void Loader::for_each_built_in(FunctionRef<void(Loader&)> visit) {
  for (Loader* loader = &boot(); loader != nullptr; loader = loader->next_built_in_) visit(*loader);
}

bool Loader::is_kept_by(FunctionRef<bool(Ref<>)> is_alive) const {
  if (is_built_in()) return true;
  const Ref<> object = barrier::load_raw(object_);
  return object && is_alive(object);
}

std::vector<Loader*> Loader::unlist_dead(FunctionRef<bool(Ref<>)> is_alive) {
  std::vector<Loader*> dead;
  for (Loader** link = &boot().next_; *link != nullptr;) {
    if ((*link)->is_kept_by(is_alive)) {
      link = &(*link)->next_;
    } else {
      (*link)->dead_ = true;
      dead.push_back(std::exchange(*link, (*link)->next_));
    }
  }
  return dead;
}

void Loader::let_classes_die() { space_.life = ClassSpace::Life::WithLoader; }

void Loader::start_afresh() {
  table_ = {};
  approved_accesses_.clear();
  std::destroy_at(&space_);
  std::construct_at(&space_, ClassSpace::Life::Permanent);
}

void Loader::forget_module_graph() {
  Loader& only = boot();
  only.next_ = only.next_built_in_ = nullptr;
  std::construct_at(&java_base(), only, java_base().name());
  std::exchange(only.modules_, nullptr)->packages.for_each([&](const Package& package) {
    if (package.has_classes) only.modules().find_or_add(package.name.text()).has_classes = true;
  });
}

void Loader::for_each_root(FunctionRef<void(StoredRef*& root)> visit) {
  for_each_built_in([&](Loader& loader) {
    visit(loader.object_);
    visit(loader.modules().unnamed.root());
    for (Module* module : loader.modules().named) visit(module->root());
  });
}

Loader* system_loader() { return the_system_loader; }
void set_system_loader(Loader& loader) { the_system_loader = &loader; }

}  // namespace ijen
