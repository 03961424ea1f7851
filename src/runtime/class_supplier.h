// What the runtime needs of loading/, which comes after it.
//
// The two need each other: loading a class allocates, calls Java and raises exceptions, and each of those may first
// have to load a class of the JDK. The runtime's half of that circle is this interface.
#pragma once

#include "base/wired.h"
#include "object/known.h"
#include "thread/throws.h"

namespace ijen {

class ClassSupplier {
 public:
  // Raises NoClassDefFoundError for a class that the boot loader lacks.
  virtual Throws<Class*> known_class(Thread& thread, KnownClass id) = 0;
  virtual Throws<Class*> array_class(Thread& thread, Class& element) = 0;
  // On success the class is initialized, or this very thread is initializing it.
  virtual Throws<> initialize(Thread& thread, Class& klass) = 0;
  // Whether it is the boot, the platform or the application loader, whose classes are never unloaded. No safepoint.
  virtual bool is_built_in(const Loader& loader) = 0;
  // Of the class files that lie outside metaspace.
  virtual size_t class_file_bytes() = 0;

 protected:
  ~ClassSupplier() = default;
};
inline constinit Wired<ClassSupplier> class_supplier;

}  // namespace ijen
