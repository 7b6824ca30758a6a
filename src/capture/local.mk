libengine_a_SOURCES += \
	src/capture/apply.c src/capture/apply.h \
	src/capture/arguments.c src/capture/arguments.h \
	src/capture/budget.c src/capture/budget.h \
	src/capture/explain.c src/capture/explain.h \
	src/capture/folder.c src/capture/folder.h \
	src/capture/guidance.c src/capture/guidance.h \
	src/capture/index.c src/capture/index.h \
	src/capture/narrow.c src/capture/narrow.h \
	src/capture/orders.c src/capture/orders.h \
	src/capture/plan.c src/capture/plan.h \
	src/capture/problem.c src/capture/problem.h \
	src/capture/proof.c src/capture/proof.h \
	src/capture/prove.c src/capture/prove.h \
	src/capture/run.c src/capture/run.h \
	src/capture/sample.c src/capture/sample.h \
	src/capture/stored_launches.c src/capture/stored_launches.h \
	src/capture/tune.c src/capture/tune.h \
	src/capture/verdict.c src/capture/verdict.h \
	src/capture/walk.c src/capture/walk.h \
	src/capture/forecast/choices.c src/capture/forecast/choices.h \
	src/capture/forecast/examples.c src/capture/forecast/examples.h \
	src/capture/forecast/forecast.c src/capture/forecast/forecast.h \
	src/capture/forecast/predict.c src/capture/forecast/predict.h \
	src/capture/forecast/prediction.c src/capture/forecast/prediction.h \
	src/capture/forecast/shape.c src/capture/forecast/shape.h \
	src/capture/forecast/training.c src/capture/forecast/training.h \
	src/capture/forecast/traits.c src/capture/forecast/traits.h \
	src/capture/forecast/validation.c src/capture/forecast/validation.h

EXTRA_DIST += bench/applications.py bench/application_programs.py bench/application_report.py bench/kernel_time.c

EXTRA_DIST += bench/new_kernels.c bench/new_kernels.py
CLEANFILES += bench/new-kernels
bench/new-kernels: bench/new_kernels.c swarmtune$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< libengine.a $(LIBS)

# swarmtune finds it in the build tree, or in its own folder of libraries.
layerexecdir = $(pkglibdir)
layerexec_LTLIBRARIES = swarmtune-layer.la
swarmtune_layer_la_SOURCES = src/capture/layer/apply.c src/capture/layer/build.c src/capture/layer/build.h \
	src/capture/layer/capture.c src/capture/layer/entry.c src/capture/layer/files.c src/capture/layer/files.h \
	src/capture/layer/kernels.c src/capture/layer/kernels.h src/capture/layer/layer.h \
	src/capture/layer/ledger.h src/capture/layer/memory.c src/capture/layer/memory.h \
	src/capture/layer/orders.h src/capture/layer/programs.c src/capture/layer/programs.h \
	src/capture/layer/queues.c src/capture/layer/registry.c src/capture/layer/registry.h \
	src/capture/layer/shared.h src/capture/layer/snapshot.c src/capture/layer/snapshot.h \
	src/capture/layer/source.c src/capture/layer/source.h src/capture/layer/tally.c src/capture/layer/tally.h \
	src/capture/layer/second_build.c src/capture/layer/second_build.h src/problem/source/restrict.c \
	src/capture/layer/macros.c src/capture/layer/macros.h src/problem/source/own_group.c \
	src/problem/source/rewrites.c src/problem/source/unroll.c \
	src/base/hash.c src/problem/source/include.c src/problem/source/lexeme.c
swarmtune_layer_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -pthread
swarmtune_layer_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -no-undefined -Wl,-z,nodelete
# It links libc alone. Automake must not see the target's name here.
LAYER = swarmtune-layer.la
$(LAYER): LIBS =
EXTRA_DIST += tests/layer/application.cl

EXTRA_DIST += bench/layer.c
CLEANFILES += bench/layer
bench/layer: bench/layer.c swarmtune$(EXEEXT) $(LAYER)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< $(srcdir)/src/capture/layer/source.c \
		$(srcdir)/src/capture/layer/files.c $(srcdir)/src/capture/layer/macros.c libengine.a $(OPENCL_LIBS) $(LIBS)

clean-local:
	rm -rf tests/layer/cache

libengine_a_SOURCES += \
	src/capture/compiler/capture.c src/capture/compiler/capture.h \
	src/capture/compiler/choices.c src/capture/compiler/choices.h \
	src/capture/compiler/building.c src/capture/compiler/building.h \
	src/capture/compiler/closing.c src/capture/compiler/closing.h \
	src/capture/compiler/features.c src/capture/compiler/features.h \
	src/capture/compiler/functions.c src/capture/compiler/functions.h \
	src/capture/compiler/prediction.c src/capture/compiler/prediction.h \
	src/capture/compiler/undo.c src/capture/compiler/undo.h \
	src/capture/compiler/record.c src/capture/compiler/record.h \
	src/capture/compiler/search.c src/capture/compiler/search.h \
	src/capture/compiler/tuning.c src/capture/compiler/tuning.h \
	src/capture/compiler/units.c src/capture/compiler/units.h \
	src/capture/compiler/words.c src/capture/compiler/words.h \
	src/capture/compiler/preload.h
workerexec_PROGRAMS += swarmtune-compiler swarmtune-preload.so
swarmtune_compiler_SOURCES = src/capture/compiler/main.c
swarmtune_compiler_LDADD = libengine.a
swarmtune_preload_so_SOURCES = src/capture/compiler/preload.c
swarmtune_preload_so_CFLAGS = $(AM_CFLAGS) -fPIC
swarmtune_preload_so_LDADD =
swarmtune_preload_so_LINK = $(CCLD) $(AM_LDFLAGS) $(LDFLAGS) -shared -o $@
# It is loaded into users' programs, so it has no sanitizer and links libc alone.
PRELOAD = swarmtune-preload.so$(EXEEXT)
$(PRELOAD): CFLAGS += -fno-sanitize=all
$(PRELOAD): LIBS =
EXTRA_swarmtune_DEPENDENCIES += swarmtune-compiler$(EXEEXT) $(PRELOAD)
EXTRA_DIST += bench/flags.py
