libengine_a_SOURCES += kernels/spgemm/binned.c kernels/spgemm/dense.c kernels/spgemm/device_matrix.c \
	kernels/spgemm/device_matrix.h kernels/spgemm/features.c kernels/spgemm/features.h kernels/spgemm/job.c \
	kernels/spgemm/job.h kernels/spgemm/market.h kernels/spgemm/market_read.c kernels/spgemm/market_write.c \
	kernels/spgemm/matrix.c kernels/spgemm/matrix.h kernels/spgemm/merge.c kernels/spgemm/methods.h \
	kernels/spgemm/reference.c kernels/spgemm/reference.h kernels/spgemm/tiles.c kernels/spgemm/tiles.h \
	kernels/spgemm/hashed.c kernels/spgemm/rules.h kernels/spgemm/sorted.c kernels/spgemm/workload.c

SPGEMM_KERNELS = kernels/spgemm/binned.cl kernels/spgemm/binned_short.cl kernels/spgemm/binned_plan.cl \
	kernels/spgemm/binned_rows.cl kernels/spgemm/binned_team.cl kernels/spgemm/binned_tree.cl \
	kernels/spgemm/common.cl kernels/spgemm/dense.cl kernels/spgemm/merge.cl kernels/spgemm/scan.cl \
	kernels/spgemm/tile_convert.cl kernels/spgemm/tile_format.cl kernels/spgemm/tile_structure.cl \
	kernels/spgemm/hashed.cl kernels/spgemm/sort.cl kernels/spgemm/sorted.cl kernels/spgemm/tile_values.cl
BUILT_SOURCES += $(SPGEMM_KERNELS:.cl=.inc)
EXTRA_DIST += $(SPGEMM_KERNELS)
.cl.inc:
	$(EMBED)

# Benchmarks, each built by name: they need their peer's headers and library.
CUDA_HOME = /usr/local/cuda
SPGEMM_BENCH = bench/spgemm.c bench/spgemm_generate.c bench/spgemm_generate.h bench/spgemm_peer.h
EXTRA_DIST += $(SPGEMM_BENCH) bench/spgemm_cusparse.c bench/spgemm_graphblas.c bench/spgemm_read.py
EXTRA_DIST += bench/spgemm_design.txt bench/spgemm_held_out.py
CLEANFILES += bench/spgemm-cusparse bench/spgemm-graphblas
SPGEMM_BENCH_LINK = $(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< \
	$(srcdir)/bench/spgemm.c $(srcdir)/bench/spgemm_generate.c libengine.a $(OPENCL_LIBS) $(LIBS)
bench/spgemm-cusparse: bench/spgemm_cusparse.c $(SPGEMM_BENCH) swarmtune$(EXEEXT)
	$(SPGEMM_BENCH_LINK) -isystem $(CUDA_HOME)/include -L$(CUDA_HOME)/lib64 -lcusparse -lcudart
bench/spgemm-graphblas: bench/spgemm_graphblas.c $(SPGEMM_BENCH) swarmtune$(EXEEXT)
	$(SPGEMM_BENCH_LINK) -lgraphblas
