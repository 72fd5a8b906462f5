include(GNUInstallDirs)

# `orderly up` looks for the others beside itself.
set(programs orderly orderly-gateway orderly-order orderly-inventory orderly-payment-callback orderly-timeout
             orderly-sandbox)
install(TARGETS ${programs})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man1)
foreach(program ${programs})
  set(page ${PROJECT_BINARY_DIR}/man1/${program}.1)
  add_custom_command(
    OUTPUT ${page}.gz
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/man-page $<TARGET_FILE:${program}> >${page}
    COMMAND gzip -9 --no-name --force ${page}
    DEPENDS ${program} packaging/man-page packaging/orderly.1.in)
  list(APPEND man_pages ${page}.gz)
endforeach()
add_custom_target(man-pages ALL DEPENDS ${man_pages})
install(FILES ${man_pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME orderly)
install(FILES packaging/completion.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _orderly)
install(FILES packaging/completion.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d
        RENAME orderly.fish)

install(FILES README.md README.zh-CN.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY web/client/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples/browser)
install(DIRECTORY deploy/monitoring DESTINATION ${CMAKE_INSTALL_DATADIR}/orderly)
install(FILES proto/events.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/orderly)
