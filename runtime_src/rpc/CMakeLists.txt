# The serving side of TVM's RPC. It can neither listen nor connect: the runner hands it a socket.
set(protocol rpc_endpoint.cc rpc_local_session.cc rpc_module.cc rpc_session.cc)
list(TRANSFORM protocol PREPEND "${TVM_DIR}/src/runtime/rpc/")
tvm_runtime_add(rpc FOR_SIZE SOURCES server.cc ${protocol})
target_compile_options(tvm_rpc PRIVATE "SHELL:-include starts_with.h")
