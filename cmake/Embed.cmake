# Writes a source file that defines cudaenv::embedded_files() over the given files.
function(cudaenv_embed output)
    set(entries "")
    foreach(file IN LISTS ARGN)
        file(READ ${PROJECT_SOURCE_DIR}/${file} text)
        string(APPEND entries "    {\"${file}\", R\"embedded(${text})embedded\"sv},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
    endforeach()
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_files.cpp.in ${output} @ONLY)
    set_source_files_properties(${output} PROPERTIES
        COMPILE_OPTIONS -Wno-overlength-strings SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
