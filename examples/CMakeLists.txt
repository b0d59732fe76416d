add_subdirectory(embed)
