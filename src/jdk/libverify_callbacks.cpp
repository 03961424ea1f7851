// The functions that only libverify calls. Ijen has a verifier of its own and never runs that one, but the library
// would not even load without them.
#include "base/fatal.h"
#include "jdk/entry.h"

#define NOT_BUILT(name) \
  IJEN_EXPORT void name() { ijen::not_built(#name); }

NOT_BUILT(JVM_FindClassFromClass)
NOT_BUILT(JVM_GetCPClassNameUTF)
NOT_BUILT(JVM_GetCPFieldClassNameUTF)
NOT_BUILT(JVM_GetCPFieldModifiers)
NOT_BUILT(JVM_GetCPFieldSignatureUTF)
NOT_BUILT(JVM_GetCPMethodClassNameUTF)
NOT_BUILT(JVM_GetCPMethodModifiers)
NOT_BUILT(JVM_GetCPMethodNameUTF)
NOT_BUILT(JVM_GetCPMethodSignatureUTF)
NOT_BUILT(JVM_GetClassCPEntriesCount)
NOT_BUILT(JVM_GetClassCPTypes)
NOT_BUILT(JVM_GetClassFieldsCount)
NOT_BUILT(JVM_GetClassMethodsCount)
NOT_BUILT(JVM_GetClassNameUTF)
NOT_BUILT(JVM_GetFieldIxModifiers)
NOT_BUILT(JVM_GetMethodIxArgsSize)
NOT_BUILT(JVM_GetMethodIxByteCode)
NOT_BUILT(JVM_GetMethodIxByteCodeLength)
NOT_BUILT(JVM_GetMethodIxExceptionIndexes)
NOT_BUILT(JVM_GetMethodIxExceptionTableEntry)
NOT_BUILT(JVM_GetMethodIxExceptionTableLength)
NOT_BUILT(JVM_GetMethodIxExceptionsCount)
NOT_BUILT(JVM_GetMethodIxLocalsCount)
NOT_BUILT(JVM_GetMethodIxMaxStack)
NOT_BUILT(JVM_GetMethodIxModifiers)
NOT_BUILT(JVM_GetMethodIxNameUTF)
NOT_BUILT(JVM_GetMethodIxSignatureUTF)
NOT_BUILT(JVM_IsConstructorIx)
NOT_BUILT(JVM_IsSameClassPackage)
NOT_BUILT(JVM_IsVMGeneratedMethodIx)
NOT_BUILT(JVM_ReleaseUTF)
