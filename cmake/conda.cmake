# Pinned packages from conda-forge.
set(cache_home $ENV{XDG_CACHE_HOME} $ENV{HOME}/.cache)
list(GET cache_home 0 cache_home)
set(LANEWISE_DOWNLOADS ${cache_home}/lanewise-build CACHE PATH "Where the packages from conda-forge are kept")

# lanewise_conda_prefix(<variable> [PLATFORM <name>] <name=version=build>...)
#
# Installs exactly these packages, once for all clones and build folders, and sets the variable to their prefix. Their
# dependencies are left out, so that they run on the system's C++ runtime. The platform is the family's unless it is named.
function(lanewise_conda_prefix variable)
  cmake_parse_arguments(arg "" PLATFORM "" PLATFORM ${LANEWISE_CONDA_PLATFORM} ${ARGN})
  set(pins ${arg_UNPARSED_ARGUMENTS})
  string(REGEX REPLACE "[=;]" "-" name "${pins}")
  set(prefix ${LANEWISE_DOWNLOADS}/${name})
  set(${variable} ${prefix} PARENT_SCOPE)
  if(EXISTS ${prefix}/complete)
    return()
  endif()
  find_program(LANEWISE_CONDA NAMES micromamba mamba conda HINTS $ENV{HOME}/.local/bin)
  if(NOT LANEWISE_CONDA)
    message(FATAL_ERROR "The build takes Khronos' headers and tools from conda-forge, and found none of micromamba, "
      "mamba and conda. micromamba is one file and needs no set-up: download it from the GitHub project "
      "mamba-org/micromamba-releases, save it as ~/.local/bin/micromamba, make it executable, and try again.")
  endif()
  file(LOCK ${prefix}.lock GUARD FUNCTION)
  if(NOT EXISTS ${prefix}/complete)
    message(NOTICE "Installing ${prefix}")
    file(REMOVE_RECURSE ${prefix})
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND} -E env CONDA_SUBDIR=${arg_PLATFORM}
      ${LANEWISE_CONDA} create --quiet --yes --no-deps --override-channels --channel conda-forge --prefix ${prefix} ${pins})
    # The licenses stay behind in the package cache, which may be cleaned.
    file(GLOB records ${prefix}/conda-meta/*.json)
    foreach(record IN LISTS records)
      file(READ ${record} record)
      string(JSON package GET "${record}" name)
      string(JSON unpacked GET "${record}" extracted_package_dir)
      file(GLOB licenses ${unpacked}/info/licenses/*)
      file(COPY ${licenses} DESTINATION ${prefix}/notices/${package})
    endforeach()
    file(TOUCH ${prefix}/complete)
  endif()
endfunction()
