# What the build needs to know about x86-64.

# The collectors count the bits of their bitmaps. Without this, std::popcount is a call to a table-driven routine.
target_compile_options(ijen_heap PRIVATE -mpopcnt)
