lanewise_test(passes lanewise_passes)
