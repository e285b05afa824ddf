tvm_runtime_add(group_sum SOURCES group_sum.cc)
