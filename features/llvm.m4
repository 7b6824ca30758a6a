dnl Looks for an LLVM of version 15 or later that has its clang, and for isl. Without them, swarmtune-analyse is not built.
AC_ARG_WITH([llvm],
  [AS_HELP_STRING([--with-llvm@<:@=LLVM-CONFIG@:>@], [analyse kernels with this LLVM (default: the newest, if any)])],
  [], [with_llvm=check])
AS_CASE([$with_llvm],
  [no], [llvm_candidates=],
  [yes|check], [llvm_candidates="m4_for([N], 21, 15, -1, [llvm-config-N ])llvm-config"],
  [llvm_candidates=$with_llvm])

AC_MSG_CHECKING([for LLVM, its clang and isl])
llvm_clang=
for llvm_config in $llvm_candidates; do
  llvm_programs=`$llvm_config --bindir 2>/dev/null` && test -x "$llvm_programs/clang" || continue
  LLVM_CPPFLAGS="-isystem `$llvm_config --includedir`"
  LLVM_LIBS="`$llvm_config --ldflags` -Wl,-rpath,`$llvm_config --libdir` `$llvm_config --libs` -lisl"
  saved_cppflags=$CPPFLAGS saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $LLVM_CPPFLAGS" LIBS="$LLVM_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <isl/aff.h>
#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#if LLVM_VERSION_MAJOR < 15
#error too old
#endif]], [[return !LLVMContextCreate() || isl_pw_aff_isa_aff(0);]])], [llvm_clang=$llvm_programs/clang])
  CPPFLAGS=$saved_cppflags LIBS=$saved_libs
  test -z "$llvm_clang" || break
done
AC_MSG_RESULT([${llvm_clang:-no; there will be no static features (Debian: llvm-15-dev clang-15 libisl-dev)}])
AS_IF([test -z "$llvm_clang" && test "$with_llvm" != no && test "$with_llvm" != check],
  [AC_MSG_ERROR([LLVM 15 or later, its clang or isl was not found (Debian: llvm-15-dev clang-15 libisl-dev)])])

AC_SUBST([LLVM_CPPFLAGS])
AC_SUBST([LLVM_LIBS])
AC_DEFINE_UNQUOTED([SWT_CLANG], ["$llvm_clang"], [The clang that suits swarmtune-analyse; empty without LLVM.])
AM_CONDITIONAL([HAVE_LLVM], [test -n "$llvm_clang"])
