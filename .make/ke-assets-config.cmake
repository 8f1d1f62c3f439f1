# find_package(ke-assets) gives the program ke::tool, the libraries ke::runtime, ke::runtime-PART
# and ke::cook, each also as NAME-static, and ke_bundle_assets(). See installing.md in the manual.

include("${CMAKE_CURRENT_LIST_DIR}/ke-assets-contents.cmake")
get_filename_component(_ke_prefix "${_ke_prefix}" REALPATH)
get_filename_component(_ke_libdir "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)

function(_ke_import name)
    add_library(ke::${name} SHARED IMPORTED)
    set_target_properties(ke::${name} PROPERTIES
        IMPORTED_LOCATION "${_ke_libdir}/libke-${name}.so.${_ke_abi}"
        IMPORTED_SONAME "libke-${name}.so.${_ke_abi}"
        INTERFACE_INCLUDE_DIRECTORIES "${_ke_prefix}/include")
    add_library(ke::${name}-static STATIC IMPORTED)
    set_target_properties(ke::${name}-static PROPERTIES
        IMPORTED_LOCATION "${_ke_libdir}/libke-${name}.a"
        INTERFACE_INCLUDE_DIRECTORIES "${_ke_prefix}/include"
        INTERFACE_LINK_LIBRARIES "${_ke_${name}_needs}")
    if(name MATCHES "^runtime-")
        set_property(TARGET ke::${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ke::runtime)
        set_property(TARGET ke::${name}-static APPEND PROPERTY
            INTERFACE_LINK_LIBRARIES ke::runtime-static)
    endif()
endfunction()

if(NOT TARGET ke::tool)
    add_executable(ke::tool IMPORTED)
    set_target_properties(ke::tool PROPERTIES IMPORTED_LOCATION "${_ke_prefix}/bin/ke-assets")
    foreach(_ke_name IN LISTS _ke_libraries)
        _ke_import(${_ke_name})
    endforeach()
endif()

foreach(_ke_name IN LISTS ke-assets_FIND_COMPONENTS)
    if(TARGET ke::${_ke_name})
        set(ke-assets_${_ke_name}_FOUND TRUE)
    elseif(ke-assets_FIND_REQUIRED_${_ke_name})
        set(ke-assets_FOUND FALSE)
        set(ke-assets_NOT_FOUND_MESSAGE "this installation has no ke::${_ke_name}")
    endif()
endforeach()

# ke_bundle_assets(TARGET SOURCE folder [OUTPUT folder] [HEADER name.h] [OPTIONS option...])
#
# Bundles before each build of the target. The cook knows best what has changed, so it always runs.
function(ke_bundle_assets target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;OUTPUT;HEADER" "OPTIONS")
    if(NOT DEFINED arg_SOURCE OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: ke_bundle_assets(TARGET SOURCE folder [OUTPUT folder] "
                            "[HEADER name.h] [OPTIONS option...])")
    endif()
    if(NOT DEFINED arg_OUTPUT)
        set(arg_OUTPUT assets)
    endif()
    get_filename_component(source "${arg_SOURCE}" ABSOLUTE)

    set(header "")
    if(DEFINED arg_HEADER)
        set(include "${CMAKE_CURRENT_BINARY_DIR}/${target}-include")
        set(header "${include}/${arg_HEADER}")
        list(APPEND arg_OPTIONS --emit "${header}")
        target_include_directories(${target} PRIVATE "${include}")
    endif()

    add_custom_target(${target}-assets
        COMMAND ke::tool bundle "${source}" -o "${arg_OUTPUT}" ${arg_OPTIONS}
        BYPRODUCTS ${header}
        VERBATIM)
    add_dependencies(${target} ${target}-assets)
endfunction()
