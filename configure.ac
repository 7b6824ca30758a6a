AC_INIT([swarmtune], [0.2.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])

PKG_CHECK_MODULES([DEPENDENCIES], [glib-2.0 >= 2.72 gmodule-no-export-2.0 libcjson sqlite3 >= 3.37 zlib liblzma libxxhash])
PKG_CHECK_MODULES([OPENCL], [OpenCL])
PKG_CHECK_MODULES([SQLITE], [sqlite3])
AC_SEARCH_LIBS([exp], [m])
AC_SEARCH_LIBS([csv_init], [csv], [], [AC_MSG_ERROR([libcsv is needed (Debian: libcsv-dev)])])

m4_include([features/llvm.m4])
m4_include([src/cli/mpi/mpi.m4])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan, for the tests])])
AS_IF([test "$enable_sanitizers" = yes],
      [CFLAGS="$CFLAGS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer"])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile swarmtune.pc:src/predict/lookup/swarmtune.pc.in
    swarmtune-tuner.pc:src/tune/library/swarmtune-tuner.pc.in])
AC_OUTPUT
