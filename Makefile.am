# One non-recursive build. Each folder's local.mk adds its files to the engine.
AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/src/api -I$(srcdir) -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72 \
	-DSWT_PRIVATE_FOLDER='"$(pkglibdir)"' $(DEPENDENCIES_CFLAGS) $(OPENCL_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)
# Square roots are vectorised only when they need not set errno, and comparisons when they need not trap.
AM_CFLAGS += -fno-math-errno -fno-trapping-math
# The programs and libswarmtune-tuner share the engine's objects.
AM_CFLAGS += -fPIC -fno-semantic-interposition
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr
ACLOCAL_AMFLAGS = -I build-aux
LIBS += $(DEPENDENCIES_LIBS)

noinst_LIBRARIES = libengine.a
libengine_a_SOURCES =
EXTRA_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = quickstart docs .clang-format .clang-tidy ruff.toml bench/clblast.py bench/commands.py \
	bench/kernel_tuner_peer.py bench/mutation bench/mutation.py bench/tuning.py
nobase_dist_doc_DATA = examples/matmul/matmul.cl examples/matmul/matmul.json \
	examples/application/blur.c examples/cuda/smooth.cu examples/cuda/smooth.json \
	examples/dot/dot.cl examples/dot/dot.json \
	examples/reduction/reduction.cl examples/reduction/reduction.json \
	examples/stencil2d/stencil2d.cl examples/stencil2d/stencil2d.json \
	examples/transpose/transpose.cl examples/transpose/transpose.json examples/workload/normalise.c

# Turns text files into the bytes of a C array, for `static const char text[] = {#include "FILE.inc"};`.
EMBED = $(AM_V_GEN)$(MKDIR_P) $(@D) && { od -An -v -tx1 $^ | sed "s/ \(..\)/'\\\\x\1',/g"; echo 0; } >$@
SUFFIXES = .cl .cl.inc
.cl.cl.inc:
	$(EMBED)

include src/base/local.mk
include src/problem/local.mk
include src/search/local.mk
include db/local.mk
include src/results/local.mk
include kernels/local.mk
include src/backend/local.mk
include src/predict/local.mk
include src/measure/local.mk
include features/local.mk
include src/tune/local.mk
include src/tune/library/local.mk
include src/capture/local.mk
include src/cli/local.mk
include src/cli/mpi/local.mk
include tests/local.mk
include python/local.mk

# clang-tidy on all C. Each file gets a process, since the analyzer carries state from one file to the next.
# Benchmarks against CUDA's libraries are left out where their headers are absent.
TIDY_FILTER = { test -f $(CUDA_HOME)/include/cuda_runtime_api.h && cat || xargs grep -L '<cuda_runtime_api.h>'; }
TIDY_FILES = `cd $(srcdir) && find bench db examples features kernels src tests -name '*.c' | $(TIDY_FILTER)`
.PHONY: tidy
tidy: $(BUILT_SOURCES)
	printf '$(srcdir)/%s\n' $(TIDY_FILES) | xargs -P "`nproc`" -I {} clang-tidy --quiet {} -- -std=gnu11 -I. \
		$(AM_CPPFLAGS) $(LLVM_CPPFLAGS) $(MPI_CFLAGS) -isystem $(CUDA_HOME)/include
