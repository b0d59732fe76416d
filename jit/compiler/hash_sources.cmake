# Writes a string literal to OUTPUT that changes with the contents of any file in the list SOURCES.
foreach(source IN LISTS SOURCES)
  file(SHA1 ${source} hash)
  string(SHA1 total "${total}${hash}")
endforeach()
file(WRITE ${OUTPUT} "\"${total}\"\n")
