// What the JDK's C code asks of the VM apart from Java. None of it needs a Java thread.
#include <cstdarg>
#include <cstdio>

#include "base/futex.h"
#include "base/settings.h"
#include "jdk/entry.h"

namespace ijen {

IJEN_EXPORT void* JVM_RawMonitorCreate() { return new FutexLock; }
IJEN_EXPORT void JVM_RawMonitorDestroy(void* monitor) { delete static_cast<FutexLock*>(monitor); }
IJEN_EXPORT void JVM_RawMonitorExit(void* monitor) { static_cast<FutexLock*>(monitor)->unlock(); }
IJEN_EXPORT jint JVM_RawMonitorEnter(void* monitor) {
  static_cast<FutexLock*>(monitor)->lock();
  return 0;
}

IJEN_EXPORT char* JVM_NativePath(char* path) { return path; }

// Unlike vsnprintf, it gives -1 if the text does not fit.
IJEN_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

IJEN_EXPORT int jio_vfprintf(FILE* stream, const char* format, va_list arguments) {
  return (settings.vfprintf_hook != nullptr ? settings.vfprintf_hook : std::vfprintf)(stream, format, arguments);
}

// NOLINTBEGIN(cert-dcl50-cpp): the JDK fixes these signatures.
IJEN_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

IJEN_EXPORT int jio_fprintf(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vfprintf(stream, format, arguments);
  va_end(arguments);
  return length;
}

IJEN_EXPORT int jio_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vfprintf(stdout, format, arguments);
  va_end(arguments);
  return length;
}
// NOLINTEND(cert-dcl50-cpp)

}  // namespace ijen
