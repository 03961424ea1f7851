#include "vm/system_properties.h"

#include <strings.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/flags.h"
#include "base/os.h"
#include "base/processor.h"
#include "base/settings.h"
#include "base/text.h"
#include "library/names.h"
#include "library/version.h"

namespace ijen {
namespace {

struct ModuleOption {
  char prefix[36];
  char property[36];
  bool repeats;  // Each use gets a property of its own, numbered from 0.
  int first_jdk = 17;
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false, 25},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--module-path=", "jdk.module.path", false},
    {"--patch-module=", "jdk.module.patch", true},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
};

constinit bool has_ignored_module_property = false;

bool is_module_property(std::string_view key) {
  return std::any_of(std::begin(kModuleOptions), std::end(kModuleOptions), [&](const ModuleOption& option) {
    return known::jdk_version >= option.first_jdk && key.starts_with(option.property);
  });
}

bool is_read_only(std::string_view key) {
  return key == "java.vm.name" || key == "java.vm.version" || key == "java.vm.vendor" || key == "jdk.debug" ||
         key == "java.vm.specification.name" || key == "java.vm.specification.vendor" ||
         key == "java.vm.specification.version" || key == "java.vm.compressedOopsMode" ||
         key == known::kDirectMemoryProperty || key == known::kBootClassPathAppendProperty;
}

std::string default_library_path() {
  const char* from_environment = std::getenv("LD_LIBRARY_PATH");
  const std::string of_system = fmt::format(
      "/usr/java/packages/lib:/usr/lib/{0}/jni:/lib/{0}:/usr/lib/{0}:/usr/lib/jni:/lib:/usr/lib", multiarch_name());
  return from_environment ? fmt::format("{}:{}", from_environment, of_system) : of_system;
}

// The home has a link for each library that the stock JDK had when the home was laid out. If an update has changed
// that folder since, it is searched too, so that the class library finds a library that is new.
std::string boot_library_path() {
  std::string own = settings.java_home + "/lib";
  const std::string record = own + "/ijen/stock-jdk";
  const std::optional<std::string> line = read_file(record);
  if (!line) return own;
  const std::string stock = line->substr(0, line->find('\n')) + "/lib";
  struct stat laid_out = {};
  struct stat updated = {};
  if (stat(record.c_str(), &laid_out) != 0 || stat(stock.c_str(), &updated) != 0) return own;
  const bool is_stale = std::pair(updated.st_ctim.tv_sec, updated.st_ctim.tv_nsec) >
                        std::pair(laid_out.st_mtim.tv_sec, laid_out.st_mtim.tv_nsec);
  return is_stale ? fmt::format("{}:{}", own, stock) : own;
}

void obey_compiler_property(std::string_view value) {
  const bool asks_for_none = value.empty() || strcasecmp(std::string(value).c_str(), "none") == 0;
  if (known::jdk_version >= 21) {
    warn("The java.compiler system property is obsolete and no longer supported{}",
         asks_for_none ? ", use -Xint" : ".");
  } else if (asks_for_none) {
    flags.UseCompiler = false;
  }
}

const char* execution_mode() {
  if (!flags.UseCompiler) return "interpreted mode";
  return flags.UseInterpreter ? "mixed mode" : "compiled mode";
}

}  // namespace

void add_default_properties() {
  settings.properties = {
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", fmt::format("{}", known::jdk_version)},
      {"java.vm.name", std::string(kVmName)},
      {"java.vm.version", settings.vm_version},
      {"java.vm.vendor", "The Ijen project"},
      {"java.vm.compressedOopsMode", "Zero based"},
      {"jdk.debug", "release"},
      {"java.home", settings.java_home},
      {std::string(known::kBootLibraryPathProperty), boot_library_path()},
      {"java.library.path", default_library_path()},
      {"java.class.path", ""},
  };
}

std::optional<OptionError> define_property(std::string_view definition) {
  std::string_view value = definition;
  const std::string_view key = take_until(value, '=');
  const bool names_folders = !value.empty() && value != R"("")";
  if (key == "java.ext.dirs" && names_folders) {
    return OptionError{JNI_EINVAL, fmt::format("-D{} is not supported.  Use -classpath instead.", definition),
                       Console::Out};
  }
  if (key == "java.endorsed.dirs" && names_folders) {
    return OptionError{JNI_EINVAL,
                       fmt::format("-D{} is not supported. Endorsed standards and standalone APIs\n"
                                   "in modular form will be supported via the concept of upgradeable modules.",
                                   definition),
                       Console::Out};
  }
  if (key == "java.compiler") obey_compiler_property(value);
  if (key.starts_with(known::kJmxAgentProperties)) flags.ManagementServer = true;

  if (is_module_property(key)) {
    has_ignored_module_property = true;
  } else if (key == known::kBootLibraryPathProperty) {
    settings.set_property(key, fmt::format("{}:{}", *settings.property(key), value));
  } else if (!is_read_only(key)) {
    settings.set_property(key, value);
  }
  return std::nullopt;
}

bool add_module_property(std::string_view option) {
  for (const ModuleOption& kind : kModuleOptions) {
    if (known::jdk_version < kind.first_jdk || !consume_prefix(option, kind.prefix)) continue;
    const auto earlier =
        std::count_if(settings.properties.begin(), settings.properties.end(),
                      [&](const SystemProperty& other) { return other.key.starts_with(kind.property); });
    settings.set_property(kind.repeats ? fmt::format("{}.{}", kind.property, earlier) : kind.property, option);
    return true;
  }
  return false;
}

void add_derived_properties() {
  // Only now, since a later option may turn warnings off.
  if (std::exchange(has_ignored_module_property, false)) {
    warn(
        "Ignoring system property options whose names match the '-Djdk.module.*'. names that are reserved for "
        "internal use.");
  }
  if (flags.ManagementServer) add_module_property("--add-modules=jdk.management.agent");
  if (!settings.property("java.vm.info")) settings.set_property("java.vm.info", execution_mode());
  if (flags.UseCompiler) settings.set_property("sun.management.compiler", "Ijen 64-Bit Tiered Compilers");
  if (!settings.boot_class_path_append.empty()) {
    settings.set_property(known::kBootClassPathAppendProperty, settings.boot_class_path_append);
  }
  if (flags.is_set(Flag::MaxDirectMemorySize)) {
    settings.set_property(known::kDirectMemoryProperty, fmt::format("{}", flags.MaxDirectMemorySize));
  }
  if (flags.is_set(Flag::AutoBoxCacheMax)) {
    settings.set_property(known::kIntegerCacheProperty, fmt::format("{}", flags.AutoBoxCacheMax));
  }
}

}  // namespace ijen
