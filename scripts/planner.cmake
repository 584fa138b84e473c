# CMake's toolchain file while the household planner builds, to shorten the compiling.

# The planner applies actions for us and never searches, so it needs little optimising.
add_compile_options(-g0 -O1)
