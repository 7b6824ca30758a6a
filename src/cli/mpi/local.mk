if HAVE_MPI
noinst_LIBRARIES += libranks.a
libranks_a_SOURCES = src/cli/mpi/binding.c src/cli/mpi/binding.h src/cli/mpi/main.c src/cli/mpi/relay.c src/cli/mpi/relay.h
libranks_a_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)

# The objects of swarmtune, with the `main` of libranks.a.
bin_PROGRAMS += swarmtune-mpi
swarmtune_mpi_SOURCES = $(swarmtune_SOURCES)
swarmtune_mpi_LDADD = libranks.a $(swarmtune_LDADD) $(MPI_LIBS)

# The same with devices that replay a record, for bench/scale.py and the tests.
EXTRA_PROGRAMS += bench/swarmtune-replay bench/swarmtune-worker
bench_swarmtune_replay_SOURCES = $(swarmtune_SOURCES)
bench_swarmtune_worker_SOURCES = bench/replay_worker.c
bench_swarmtune_worker_LDADD = libengine.a
EXTRA_bench_swarmtune_replay_DEPENDENCIES = bench/swarmtune-worker$(EXEEXT)
bench_swarmtune_replay_LDADD = $(swarmtune_mpi_LDADD)

check_PROGRAMS += tests/tune/ranks

check_PROGRAMS += tests/tune/binding
tests_tune_binding_SOURCES = tests/tune/binding.c src/cli/mpi/binding.c
endif
EXTRA_DIST += bench/scale.py tests/tune/namespaces
