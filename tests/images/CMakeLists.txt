lanewise_test(images lanewise_exec PRECOMPILE images/fixture.h)
