if HAVE_MPI
noinst_LIBRARIES += libranks.a
libranks_a_SOURCES = src/mpi/binding.c src/mpi/binding.h src/mpi/main.c src/mpi/relay.c src/mpi/relay.h
libranks_a_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)

# The objects of swarmtune, with the `main` of libranks.a.
bin_PROGRAMS += swarmtune-mpi
swarmtune_mpi_SOURCES = $(swarmtune_SOURCES)
swarmtune_mpi_LDADD = libranks.a $(swarmtune_LDADD) $(MPI_LIBS)
endif
