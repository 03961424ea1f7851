// The class library's hooks for HotSpot's class data sharing. Ijen reports it as off: its boot image
// has the archived fields filled already. The functions ignore their arguments, and so do not declare them.
#include "jdk/builtins.h"

namespace ijen {
namespace {

constexpr BuiltinRow kArchiveNatives[] = {
    builtin<KnownMethod::CDS_isDumpingClassList0, no_effect>,
    builtin<KnownMethod::CDS_isDumpingArchive0, no_effect>,
    builtin<KnownMethod::CDS_isSharingEnabled0, no_effect>,
    builtin<KnownMethod::CDS_getCDSConfigStatus, no_effect>,
    builtin<KnownMethod::CDS_initializeFromArchive, no_effect>,
    builtin<KnownMethod::CDS_getRandomSeedForDumping, no_effect>,
    builtin<KnownMethod::CDS_defineArchivedModules, no_effect>,
};

}  // namespace

BuiltinTable archive_natives() { return kArchiveNatives; }

IJEN_EXPORT jboolean JVM_IsSharingEnabled() { return JNI_FALSE; }
IJEN_EXPORT jboolean JVM_IsCDSDumpingEnabled() { return JNI_FALSE; }
IJEN_EXPORT jboolean JVM_IsDumpingClassList() { return JNI_FALSE; }
IJEN_EXPORT jint JVM_GetCDSConfigStatus() { return 0; }
IJEN_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS() { return JNI_FALSE; }
IJEN_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
IJEN_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive() { return nullptr; }
IJEN_EXPORT void JVM_RegisterLambdaProxyClassForArchiving() {}
IJEN_EXPORT void JVM_InitializeFromArchive() {}
IJEN_EXPORT void JVM_DefineArchivedModules() {}
IJEN_EXPORT void JVM_LogLambdaFormInvoker() {}
IJEN_EXPORT void JVM_DumpClassListToFile() {}
IJEN_EXPORT void JVM_DumpDynamicArchive() {}

}  // namespace ijen
