#include "loading/class_sources.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "loading/boot_files.h"
#include "loading/boot_loader.h"
#include "loading/cached_classes.h"
#include "loading/jdk_fields.h"
#include "loading/load.h"
#include "loading/open_jars.h"
#include "runtime/calls.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"

namespace ijen {
namespace {
namespace builtin_loader {

constexpr const char* kName = "jdk/internal/loader/BuiltinClassLoader";
constinit JdkClass itself{kName};
constinit JdkClass boot{"jdk/internal/loader/ClassLoaders$BootClassLoader"};
constinit JdkClass platform{"jdk/internal/loader/ClassLoaders$PlatformClassLoader"};
constinit JdkField<> parent{itself, "parent", "Ljdk/internal/loader/BuiltinClassLoader;"};
constinit JdkField<> path{itself, "ucp", "Ljdk/internal/loader/URLClassPath;"};
constinit Upcall find_module{kName, "findLoadedModule",
                             "(Ljava/lang/String;)Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;"};
constinit Upcall open_module{kName, "moduleReaderFor",
                             "(Ljava/lang/module/ModuleReference;)Ljava/lang/module/ModuleReader;"};

constexpr const char* kModule = "jdk/internal/loader/BuiltinClassLoader$LoadedModule";
constinit JdkClass module{kModule};
constinit JdkField<> module_loader{module, "loader", "Ljdk/internal/loader/BuiltinClassLoader;"};
constinit JdkField<> module_reference{module, "mref", "Ljava/lang/module/ModuleReference;"};
constinit Upcall module_url{kModule, "codeSourceURL", "()Ljava/net/URL;"};

constinit JdkClass image_reader{"jdk/internal/module/SystemModuleFinders$SystemModuleReader"};
constinit JdkField<> image_reader_module{image_reader, "module", "Ljava/lang/String;"};
constinit JdkClass jar_reader{"jdk/internal/module/ModuleReferences$JarModuleReader"};
constinit JdkField<> jar_reader_file{jar_reader, "jf", "Ljava/util/jar/JarFile;"};

constinit JdkClass path_class{"jdk/internal/loader/URLClassPath"};
constinit JdkField<bool> path_is_closed{path_class, "closed", "Z"};
constinit JdkField<> opened{path_class, "loaders", "Ljava/util/ArrayList;"};
constinit JdkClass list{"java/util/ArrayList"};
constinit JdkField<int32_t> list_size{list, "size", "I"};
constinit JdkField<Ref<ObjectArray>> list_elements{list, "elementData", "[Ljava/lang/Object;"};

constinit JdkClass jar{"jdk/internal/loader/URLClassPath$JarLoader"};
constinit JdkField<> jar_file{jar, "jar", "Ljava/util/jar/JarFile;"};
constinit JdkField<> jar_url{jar, "csu", "Ljava/net/URL;"};
constinit JdkField<> jar_index{jar, "index", "Ljdk/internal/util/jar/JarIndex;"};

constinit JdkClass any_element{"jdk/internal/loader/URLClassPath$Loader"};
constinit JdkClass folder{"jdk/internal/loader/URLClassPath$FileLoader"};
constinit JdkField<> folder_url{any_element, "base", "Ljava/net/URL;"};
constinit JdkField<> folder_file{folder, "dir", "Ljava/io/File;"};
constinit JdkClass file{"java/io/File"};
constinit JdkField<> file_path{file, "path", "Ljava/lang/String;"};

}  // namespace builtin_loader

using MaybeSource = std::optional<ClassSource>;
using Presence = JarSearch::Outcome;

// Such a name is spelled alike in a jar, a URL and a file system of any encoding, and cannot climb out of a folder.
bool is_plain_class_name(std::string_view name) {
  return !name.starts_with('/') && name.find("//") == std::string_view::npos && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '/' && c <= '9') || c == '$' || c == '_' ||
           c == '-';
  });
}

Presence read_from_folder(Thread& thread, Ref<> folder, const std::string& resource, std::vector<uint8_t>& bytes) {
  constexpr off_t kLargestFile = 16 << 20;
  const Ref<> folder_path = builtin_loader::file_path.of(builtin_loader::folder_file.of(folder));
  if (!folder_path) return Presence::Unsure;
  const std::string path = to_utf8(folder_path) + "/" + resource;
  if (std::ranges::any_of(path, [](uint8_t c) { return c >= 0x80; })) return Presence::Unsure;

  const Stopped stopped(thread);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0)
    return errno == ENOENT || errno == ENOTDIR ? Presence::Absent : Presence::Unsure;
  if (!S_ISREG(status.st_mode) || status.st_size > kLargestFile) return Presence::Unsure;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return Presence::Unsure;
  bytes.resize(status.st_size + 1);
  const bool is_whole = read(file, bytes.data(), bytes.size()) == status.st_size;
  bytes.pop_back();
  close(file);
  return is_whole ? Presence::Found : Presence::Unsure;
}

// False if the entry is damaged.
Throws<bool> read_from_jar(Thread& thread, const Loader& loader, const JarSearch& entry, ClassSource& source) {
  if (!read_stored_bytes(thread, source.jar_file, entry, source.bytes)) return false;
  // The stored data itself names the class, so a jar that was rebuilt or copied costs only the classes that differ.
  const Digest place = Digest::of(source.bytes).with(uint64_t{entry.size} << 1 | entry.is_deflated);
  source.cached = find_cached_class_at(place, loader);
  if (source.cached != nullptr) return true;
  if (entry.is_deflated && !TRY(inflate_in_place(thread, source.jar_file, entry.size, source.bytes))) return false;
  source.cached = parse_class_at(place, source.bytes, loader);
  return true;
}

Throws<MaybeSource> take_from_jar(Thread& thread, const Loader& loader, ClassSource source, const JarSearch& entry) {
  if (entry.outcome != Presence::Found) return MaybeSource();
  // While the jar is the same file, nothing of it need be read or digested.
  const std::optional<Digest> place = identity_of_entry(thread, source.jar_file, entry);
  if (place) source.cached = find_cached_class_at(*place, loader);
  if (source.cached == nullptr) {
    if (!TRY(read_from_jar(thread, loader, entry, source))) return MaybeSource();
    if (place && source.cached != nullptr) keep_place_of_class(*place, *source.cached);
  }
  return MaybeSource(std::move(source));
}

MaybeSource take_from_image(const Loader& loader, ClassSource source, std::string_view module,
                            std::string_view resource) {
  const ModuleImage& image = module_image();
  const auto place = image.identity() ? std::optional(image.identity()->with(module).with(resource)) : std::nullopt;
  if (place) source.cached = find_cached_class_at(*place, loader);
  if (source.cached != nullptr) return source;
  if (!image.read(module, resource, source.bytes)) return std::nullopt;
  if (place) source.cached = parse_class_at(*place, source.bytes, loader);
  return source;
}

// Null past those that the JDK has opened so far. Opening the next is left to it.
Ref<> opened_element(Thread& thread, Handle<> path, int32_t index) {
  const Synchronized synchronized(thread, path);
  const Ref<> list = builtin_loader::opened.of(path);
  const Ref<ObjectArray> elements = builtin_loader::list_elements.of(list);
  const bool exists = elements && index < std::min(builtin_loader::list_size.of(list), elements->length());
  return exists && !builtin_loader::path_is_closed.of(path) ? elements->at(index) : nullptr;
}

Throws<MaybeSource> search_class_path(Thread& thread, HandleScope& scope, const Loader& loader, Handle<> path,
                                      const std::string& resource) {
  const Handle<> element = scope.root(Ref<>());
  for (int32_t index = 0;; ++index) {
    element.set(opened_element(thread, path, index));
    if (builtin_loader::jar.is_class_of(element)) {
      const Ref<> jar_file = builtin_loader::jar_file.of(element);
      const JarSearch entry = search_jar(jar_file, resource);
      if (entry.outcome == Presence::Absent && !builtin_loader::jar_index.of(element)) continue;
      return take_from_jar(thread, loader, {scope.root(builtin_loader::jar_url.of(element)), scope.root(jar_file)},
                           entry);
    }
    if (!builtin_loader::folder.is_class_of(element)) return MaybeSource();
    ClassSource source;
    const Presence presence = read_from_folder(thread, element, resource, source.bytes);
    if (presence == Presence::Absent) continue;
    source.url = scope.root(builtin_loader::folder_url.of(element));
    return presence == Presence::Found ? MaybeSource(std::move(source)) : MaybeSource();
  }
}

// A module that is patched or is a folder has another kind of reader.
Throws<MaybeSource> search_module(Thread& thread, HandleScope& scope, Loader& loader, Handle<> module,
                                  const std::string& resource) {
  if (builtin_loader::module_loader.of(module) != loader.object().get()) return MaybeSource();
  const Handle<> reference = scope.root(builtin_loader::module_reference.of(module));
  ClassSource source{scope.root(TRY(builtin_loader::module_url(thread, {module})).ref()), nullptr, true};
  const Ref<> reader = TRY(builtin_loader::open_module(thread, {loader.object(), reference})).ref();
  if (const Ref<> name = builtin_loader::image_reader_module.of(reader)) {
    return take_from_image(loader, std::move(source), to_utf8(name), resource);
  }
  source.jar_file = scope.root(builtin_loader::jar_reader_file.of(reader));
  const JarSearch entry = search_jar(source.jar_file, resource);
  return take_from_jar(thread, loader, std::move(source), entry);
}

// For a class that is in no module.
Throws<bool> parents_lack(Thread& thread, Loader& loader, Name name) {
  const Ref<> parent = builtin_loader::parent.of(loader.object());
  const bool is_usual = builtin_loader::platform.is_class_of(parent) && !builtin_loader::path.of(parent) &&
                        builtin_loader::boot.is_class_of(builtin_loader::parent.of(parent));
  return is_usual && Loader::of(parent).find(name) == nullptr && TRY(find_boot_class(thread, name)) == nullptr;
}

}  // namespace

Throws<std::optional<ClassSource>> find_class_source(Thread& thread, HandleScope& scope, Loader& loader,
                                                     Handle<> binary_name, Name name) {
  if (!is_plain_class_name(name.text())) return MaybeSource();
  const std::string resource = std::string(name.text()) + ".class";
  const Handle<> module = scope.root(TRY(builtin_loader::find_module(thread, {loader.object(), binary_name})).ref());
  if (module) return search_module(thread, scope, loader, module, resource);
  const Handle<> path = scope.root(builtin_loader::path.of(loader.object()));
  if (!path || !TRY(parents_lack(thread, loader, name))) return MaybeSource();
  return search_class_path(thread, scope, loader, path, resource);
}

}  // namespace ijen
