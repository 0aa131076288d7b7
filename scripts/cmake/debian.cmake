# CPack runs this on the installed files, to give them the forms that Debian's policy asks for.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

function(compress from to)
  execute_process(COMMAND gzip -9n INPUT_FILE ${from} OUTPUT_FILE ${to} COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD ${to} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  file(REMOVE ${from})
endfunction()

compress(${share}/man/man1/errprop.1 ${share}/man/man1/errprop.1.gz)
compress(${share}/doc/errprop/CHANGELOG.md ${share}/doc/errprop/NEWS.gz)

# A changelog can't be read without the brackets of an address.
string(REGEX REPLACE "^[^<]+$" "\\0 <>" maintainer "${CPACK_PACKAGE_CONTACT}")
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${share}/doc/errprop/changelog
     "errprop (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * NEWS.gz lists the changes in each release.\n\n"
     " -- ${maintainer}  ${date}\n")
compress(${share}/doc/errprop/changelog ${share}/doc/errprop/changelog.gz)
