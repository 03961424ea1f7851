// Copies of classes that will never be loaded.
#pragma once

#include "ijen/doctor/class_path.h"
#include "ijen/doctor/jdk.h"
#include "ijen/doctor/report.h"

namespace ijen::doctor {

void check_shadows(const Jdk& jdk, const ClassPath& path, Report& report);

}  // namespace ijen::doctor
