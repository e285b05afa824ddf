# Runs the scripts that cut a project. They import from this folder, and from SCRIPT_FOLDERS.

set(PYTHON "${CMAKE_COMMAND}" -E env --unset=PYTHONHOME "PYTHONPATH=${CMAKE_CURRENT_LIST_DIR}")
foreach(folder IN LISTS SCRIPT_FOLDERS)
  list(APPEND PYTHON --modify "PYTHONPATH=path_list_append:${folder}")
endforeach()
list(APPEND PYTHON "${ORCHESTRATE_PYTHON}" -BS)

# What the script says is the error if it fails, and else a warning.
function(run_script script)
  execute_process(COMMAND ${PYTHON} "${script}" ${ARGN} RESULT_VARIABLE failed ERROR_VARIABLE said)
  if(failed)
    message(FATAL_ERROR "${said}")
  elseif(said)
    message(WARNING "${said}")
  endif()
endfunction()
