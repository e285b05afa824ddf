# The serving side of TVM's RPC. It can neither listen nor connect: the runner hands it a socket.
# It is two units, so that turning it on keeps two cores busy.
set(rpc "${TVM_DIR}/src/runtime/rpc")
tvm_runtime_add(rpc_endpoint FOR_SIZE SOURCES server.cc "${rpc}/rpc_endpoint.cc")
tvm_runtime_add(rpc_sessions FOR_SIZE SOURCES "${rpc}/rpc_local_session.cc" "${rpc}/rpc_module.cc"
                "${rpc}/rpc_session.cc")
