// Loading (JVMS 5.3): from a name to a class, through a loader. Names have slashes, and may be those of arrays.
#pragma once

#include <optional>
#include <string>

#include "loading/loader.h"
#include "object/known.h"

namespace ijen {

// Opens the JDK's image and makes Object, Class, String, the primitive classes and their arrays, with their mirrors.
// Gives a message if it cannot.
std::optional<std::string> load_first_classes(Thread& thread);

// A missing class raises NoClassDefFoundError. `from` is the class that asks, if one does: a security manager checks
// its protection domain against the package.
Throws<Class*> load_class(Thread& thread, Loader& loader, Name name, Class* from = nullptr);
// A missing class raises ClassNotFoundException, or what the loader threw, as for Class.forName.
Throws<Class*> load_class_for_name(Thread& thread, Loader& loader, Name name, Class* from = nullptr);
// A missing class gives null.
Throws<Class*> find_boot_class(Thread& thread, Name name);
// An array class is found if its element class is. Null if the loader has not loaded it.
Throws<Class*> find_loaded_class(Thread& thread, Loader& loader, Name name);

// As load_class(), for a class that is being defined and so has only a protection domain.
Throws<Class*> load_supertype(Thread& thread, Loader& loader, Name name, Handle<> protection_domain);

// The type that a field descriptor (or "V") means in `from`. There is no access check.
Throws<Class*> load_type(Thread& thread, Class& from, std::string_view descriptor);

Throws<Class*> known_class(Thread& thread, KnownClass id);
Class& primitive_class(BasicType type);  // Void too.
// The element is not void and has fewer than 255 dimensions.
Throws<Class*> array_class_of(Thread& thread, Class& element);

// For a name from native code, which may be longer than any that a class file can hold.
Throws<> check_length_of_class_name(Thread& thread, std::string_view name);

}  // namespace ijen
