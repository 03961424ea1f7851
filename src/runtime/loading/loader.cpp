#include "runtime/loading/loader.h"

#include "base/flags.h"
#include "object/known.h"
#include "runtime/loading/packages.h"
#include "runtime/strings.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

constinit std::atomic<Loader*> the_system_loader = nullptr;
uint32_t last_serial = 0;

Loader* existing_loader(Ref<> object) {
  return reinterpret_cast<Loader*>(__atomic_load_n(known::ClassLoader_vm_loader.address(object), __ATOMIC_ACQUIRE));
}

}  // namespace

Loader::Loader(Kind kind)
    : kind_(kind), space_(is_built_in() ? ClassSpace::Life::Permanent : ClassSpace::Life::WithLoader) {}

Loader::~Loader() {
  delete modules_;
  weak_roots().remove(object_);
}

Loader& Loader::boot() {
  static auto* const loader = new Loader(Kind::Boot);
  return *loader;
}

Loader& Loader::of(Ref<> object) {
  if (!object) return boot();
  Loader* existing = existing_loader(object);
  return existing != nullptr ? *existing : create(object);
}

Loader& Loader::create(Ref<> object) {
  const Kind kind = is_instance(object, KnownClass::PlatformClassLoader)     ? Kind::Platform
                    : is_instance(object, KnownClass::AppClassLoader)        ? Kind::Application
                    : is_instance(object, KnownClass::DelegatingClassLoader) ? Kind::Reflection
                                                                             : Kind::Custom;
  Loader* parent = kind == Kind::Reflection ? &of(known::ClassLoader_parent.get(object)) : nullptr;

  const Locked locked(loading_mutex);
  if (Loader* existing = existing_loader(object)) return *existing;
  auto* loader = new Loader(kind);
  loader->serial_ = ++last_serial;
  loader->parallel_capable_ = static_cast<bool>(known::ClassLoader_parallelLockMap.get(object));
  loader->object_ = (loader->is_built_in() ? strong_roots() : weak_roots()).add(object);
  if (parent != nullptr) loader->resolver_ = parent->resolver_;
  loader->next_ = std::exchange(boot().next_, loader);
  __atomic_store_n(known::ClassLoader_vm_loader.address(object), reinterpret_cast<int64_t>(loader), __ATOMIC_RELEASE);
  return *loader;
}

Handle<> Loader::object() const {
  if (object_ == nullptr) return {};
  barrier::load_weak(object_);  // The handle reads it with no barrier.
  return Handle<>(object_);
}

std::string Loader::name_and_id() const {
  if (is_boot()) return "'bootstrap'";
  const Ref<> loader = barrier::peek_weak(object_);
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
  if (modules_ == nullptr) modules_ = new LoaderModules(*this);
  return *modules_;
}

void Loader::for_each(FunctionRef<void(Loader&)> visit) {
  for (Loader* loader = &boot(); loader != nullptr; loader = loader->next_) visit(*loader);
}

bool Loader::mark_dead(FunctionRef<bool(Ref<>)> is_alive) {
  bool any = false;
  for_each([&](Loader& loader) {
    loader.dead_ = !loader.is_built_in() && !(*loader.object_ && is_alive(*loader.object_));
    any |= loader.dead_;
  });
  return any;
}

void Loader::free_dead() {
  for (Loader** link = &boot().next_; *link != nullptr;) {
    if ((*link)->dead_) {
      delete std::exchange(*link, (*link)->next_);
    } else {
      link = &(*link)->next_;
    }
  }
}

Loader* system_loader() { return the_system_loader; }
void set_system_loader(Loader& loader) { the_system_loader = &loader; }

}  // namespace ijen
