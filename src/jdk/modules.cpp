// The natives through which java.lang.Module tells the VM about the module graph.
#include "loading/modules.h"

#include "jdk/builtins.h"
#include "jdk/exports.h"

namespace ijen {
namespace {

constexpr const char* kModule = "java/lang/Module";

constexpr BuiltinRow kModuleNatives[] = {
    {kModule, "defineModule0", nullptr, builtin<define_module>},
    {kModule, "addReads0", nullptr, builtin<add_reads>},
    {kModule, "addExports0", nullptr, builtin<add_exports>},
    {kModule, "addExportsToAll0", nullptr, builtin<add_exports_to_all>},
    {kModule, "addExportsToAllUnnamed0", nullptr, builtin<add_exports_to_all_unnamed>},
    {"jdk/internal/loader/BootLoader", "setBootLoaderUnnamedModule0", nullptr, builtin<set_boot_unnamed_module>},
};

}  // namespace

BuiltinTable module_natives() { return kModuleNatives; }

EXPORT(JVM_DefineModule, define_module, 5)
EXPORT(JVM_SetBootLoaderUnnamedModule, set_boot_unnamed_module, 1)
EXPORT(JVM_AddReadsModule, add_reads, 2)
EXPORT(JVM_AddModuleExports, add_exports, 3)
EXPORT(JVM_AddModuleExportsToAll, add_exports_to_all, 2)
EXPORT(JVM_AddModuleExportsToAllUnnamed, add_exports_to_all_unnamed, 2)

}  // namespace ijen
