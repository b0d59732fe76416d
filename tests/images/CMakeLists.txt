lanewise_test(images lanewise_exec)
