dnl MPI is optional. Only swarmtune-mpi links it.
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi@<:@=PACKAGE@:>@],
    [build swarmtune-mpi, with this pkg-config package (default: the first of mpi-c, ompi-c and mpich, if any)])])
AS_CASE([$with_mpi], [no], [mpi_packages=], [yes | ""], [mpi_packages="mpi-c ompi-c mpich"], [mpi_packages=$with_mpi])
have_mpi=no
for mpi_package in $mpi_packages; do
    PKG_CHECK_MODULES([MPI], [$mpi_package], [have_mpi=yes; break], [:])
done
AS_IF([test $have_mpi = no && test -n "$with_mpi" && test "$with_mpi" != no],
      [AC_MSG_ERROR([MPI was not found (Debian: libopenmpi-dev); MPI_CFLAGS and MPI_LIBS can name it])])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])
