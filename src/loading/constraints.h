// Loader constraints (JVMS 5.3.4), and the entry of a class into a namespace, which they restrict.
#pragma once

#include <optional>

#include "loading/loader.h"

namespace ijen {

// Whether the descriptor names a class on which two loaders could disagree.
bool needs_constraints(std::string_view descriptor);

// Makes both loaders agree, now and later, on each class that a field or method descriptor names. Gives the name of the
// first on which they already differ. No safepoint.
std::optional<std::string_view> impose_constraints(Loader& first, Loader& second, std::string_view descriptor);

// Records that the loader defined or initiated the class, whose mirror the caller has rooted and the loader keeps.
// Raises LinkageError if it has another class of that name, or is constrained to have one.
// `source` is for the journal, if the class is still being defined.
Throws<> record_class(Thread& thread, Loader& loader, Class& klass, std::string_view source = {});
// The same with the loader's mutex: gives the class that stands in the way, or null.
Class* try_record_class(Loader& loader, Class& klass);

[[gnu::cold]] Thrown raise_duplicate_class(Thread& thread, Loader& loader, Class& existing);

// At a safepoint.
void forget_dead_constraints();

}  // namespace ijen
