# The lanewise command and its capture layer, from the bottom up.
foreach(folder IN ITEMS shader spirv registry calls workload amber bare vk capture layer compare programs cli)
  add_subdirectory(${folder})
endforeach()
