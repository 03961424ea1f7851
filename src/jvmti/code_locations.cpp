#include "jvmti/code_locations.h"

#include "code/address_map.h"
#include "jvmti/ids.h"

namespace ijen::jvmti {

CodeLocations::CodeLocations(const Code& code) {
  auto add_frame = [&](Method& method, ShortBci bci) {
    methods_.push_back(id_of(method));
    bcis_.push_back(bci);
  };
  if (code.kind() == CodeKind::Baseline) {
    for (const Site& site : code.sites()) {
      if (!bcis_.empty() && bcis_.back() == site.bci) continue;
      // A site is a return address, and the stretch starts within its call.
      stretches_.push_back({code.start() + site.pc_offset - 1, methods_.size()});
      add_frame(*code.method(), site.bci);
    }
    return;
  }
  const AddressMap map(code);
  map.for_each_stretch([&](const uint8_t* start, Origin innermost) {
    stretches_.push_back({start, methods_.size()});
    for (Origin origin = innermost; origin.is_known(); origin = map.caller_of(origin))
      add_frame(map.method_of(origin), origin.bci);
  });
}

void CodeLocations::report(jvmtiEnv& env, jvmtiEventCompiledMethodLoad callback, jmethodID method, const void* start,
                           jint size) const {
  std::vector<jvmtiAddrLocationMap> map;
  std::vector<PCStackInfo> stacks;
  for (size_t i = 0; i < stretches_.size(); ++i) {
    const bool is_last = i + 1 == stretches_.size();
    const size_t first = stretches_[i].first_frame, end = is_last ? methods_.size() : stretches_[i + 1].first_frame;
    map.push_back({stretches_[i].start, bcis_[end - 1]});
    // Agents know these records from HotSpot, where each stands for the instructions that come before its address.
    const void* stretch_end = is_last ? static_cast<const uint8_t*>(start) + size : stretches_[i + 1].start;
    stacks.push_back({const_cast<void*>(stretch_end), static_cast<jint>(end - first),
                      const_cast<jmethodID*>(&methods_[first]), const_cast<jint*>(&bcis_[first])});
  }
  const jvmtiCompiledMethodLoadInlineRecord inlining{
      {JVMTI_CMLR_INLINE_INFO, JVMTI_CMLR_MAJOR_VERSION, JVMTI_CMLR_MINOR_VERSION, nullptr},
      static_cast<jint>(stacks.size()),
      stacks.data()};
  callback(&env, method, size, start, static_cast<jint>(map.size()), map.data(), &inlining);
}

}  // namespace ijen::jvmti
