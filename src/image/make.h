// Making the boot image: the VM starts as usual, runs Warmup.java, and at its end writes down what every run can use.
#pragma once

#include "thread/thread.h"

namespace ijen::image {

// With -XX:MakeBootImage, before the heap is made.
void prepare_to_make();

// At the VM's end. The status is 0, or 1 after a message.
[[noreturn]] void make_and_exit(Thread& thread);

// While the image is made: decides whether the class can stay initialized in it.
void judge_before_initializer(Class& klass);

}  // namespace ijen::image
