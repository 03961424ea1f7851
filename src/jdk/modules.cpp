// The natives through which java.lang.Module tells the VM about the module graph.
#include "loading/modules.h"

#include "jdk/builtins.h"
#include "jdk/exports.h"

namespace ijen {
namespace {

constexpr BuiltinRow kModuleNatives[] = {
    builtin<KnownMethod::Module_defineModule0, define_module>,
    builtin<KnownMethod::Module_addReads0, add_reads>,
    builtin<KnownMethod::Module_addExports0, add_exports>,
    builtin<KnownMethod::Module_addExportsToAll0, add_exports_to_all>,
    builtin<KnownMethod::Module_addExportsToAllUnnamed0, add_exports_to_all_unnamed>,
    builtin<KnownMethod::BootLoader_setBootLoaderUnnamedModule0, set_boot_unnamed_module>,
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
