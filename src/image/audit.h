// The rules of library/image_audit.def: which classes the boot image has initialized, and what it forgets of them.
#pragma once

#include <string_view>
#include <vector>

#include "object/class.h"

namespace ijen::image {

// The moments of start-up at which renewed classes run their initializers.
enum class Step : uint8_t {
  First,       // Before there is a java.lang.Thread.
  Threads,     // Once there is one.
  Properties,  // After System.initPhase1.
};

enum class FieldRule : uint8_t { Forget, Retain, TakenBack, Graph, Registry };

void for_each_boot_class(FunctionRef<void(Class&)> visit);

// These two leave out the classes that are not loaded.
std::vector<Class*> renewed_at(Step step);
std::vector<Field*> fields_with_rule(FieldRule rule);

bool has_provisional_supertype(const Class& klass);
bool is_renewed(const Class& klass);
// Its supertypes are initialized, and marked if they are provisional.
bool can_stay_initialized(const Class& klass);
bool is_question(const Method& method);
bool may_ask_questions(const Class& klass);
bool was_read_by_kept_class(std::string_view property_key);

}  // namespace ijen::image
