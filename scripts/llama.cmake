# Included in llama.cpp's project while llama-cpp-python builds it, to shorten the compiling.

# Helper libraries that are not installed. llama-cpp-python forces the cached option on.
set(LLAMA_BUILD_COMMON OFF)

# All the arithmetic is in ggml, which stays at -O3. The llama library only lays out the work.
function(optimise_llama_lightly)
    if(TARGET llama AND NOT MSVC)
        target_compile_options(llama PRIVATE -O1)
    endif()
endfunction()
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    cmake_language(DEFER CALL optimise_llama_lightly)
endif()
