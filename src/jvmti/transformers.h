// The event ClassFileLoadHook, in which agents change the bytes of a class.
//
// Those that cannot retransform go first. What they leave is where each retransformation starts again, so it is kept
// if the others change it.
#pragma once

#include "object/observer.h"
#include "thread/thread.h"

namespace ijen::jvmti {

enum class Transformers : uint8_t { All, Retransforming };

// `redefined` is null for a class that is being loaded.
void run_transformers(Thread& thread, ClassBytes& bytes, Class* redefined, Transformers which);

void adopt_transformed_class(Thread& thread, Class& klass, ClassBytes& bytes);
// Its new code may name an agent's classes, or take the place of code that the VM has short cuts for.
void prepare_for_agent_code(Thread& thread, Class& klass);

// These reach no safepoint.
std::vector<uint8_t> bytes_to_retransform(const Class& klass);
void keep_bytes_to_retransform(const Class& klass, std::optional<std::vector<uint8_t>> bytes);
void forget_bytes_of_dead_classes();

}  // namespace ijen::jvmti
