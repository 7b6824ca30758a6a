# swarmtune finds it in the build tree, or in its own folder of libraries.
layerexecdir = $(pkglibdir)
layerexec_LTLIBRARIES = swarmtune-layer.la
swarmtune_layer_la_SOURCES = src/layer/apply.c src/layer/build.c src/layer/build.h src/layer/capture.c \
	src/layer/entry.c src/layer/files.c src/layer/files.h src/layer/kernels.c src/layer/kernels.h \
	src/layer/layer.h src/layer/ledger.h src/layer/memory.c src/layer/memory.h src/layer/orders.h \
	src/layer/programs.c src/layer/programs.h src/layer/queues.c src/layer/registry.c src/layer/registry.h \
	src/layer/shared.h src/layer/snapshot.c src/layer/snapshot.h src/layer/source.c src/layer/source.h \
	src/layer/tally.c src/layer/tally.h src/layer/twins.c src/layer/twins.h
swarmtune_layer_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -pthread
swarmtune_layer_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -no-undefined -Wl,-z,nodelete
# It links libc alone. Automake must not see the target's name here.
LAYER = swarmtune-layer.la
$(LAYER): LIBS =
