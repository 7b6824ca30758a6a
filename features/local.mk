libengine_a_SOURCES += \
	features/analyser.c features/analyser.h \
	features/branches.c features/branches.h \
	features/compilation.c features/compilation.h \
	features/conditions.c features/conditions.h \
	features/cuda_source.c features/cuda_source.h \
	features/describe.c features/describe.h \
	features/draft.c features/draft.h \
	features/draft_study.c \
	features/extract.c features/extract.h \
	features/grid.h \
	features/macros.c features/macros.h \
	features/outline.c features/outline.h \
	features/probe.c \
	features/protocol.h

# swarmtune finds it in its own folder, built or installed.
if HAVE_LLVM
analyserexecdir = $(pkglibdir)
analyserexec_PROGRAMS = swarmtune-analyse
endif
swarmtune_analyse_SOURCES = features/ir/builtins.c features/ir/builtins.h features/ir/count.c \
	features/ir/evaluate.c features/ir/flow.c features/ir/flow.h features/ir/ir.c features/ir/ir.h \
	features/ir/item.h features/ir/main.c features/ir/races.c features/ir/shape.c features/ir/shape.h \
	features/ir/signature.c features/ir/study.c features/ir/study.h features/ir/trips.c features/ir/walk.c
swarmtune_analyse_SOURCES += features/ir/domains.c features/ir/formulas.c features/ir/model.h \
	features/ir/roots.c features/ir/roots.h features/ir/symbols.c features/ir/updates.c features/ir/barriers.c
swarmtune_analyse_SOURCES += features/ir/products.c features/ir/rounding.c features/ir/rounding.h \
	features/ir/scope.c features/ir/scope.h features/ir/grid.c
swarmtune_analyse_SOURCES += features/ir/arithmetic.c features/ir/arithmetic.h
swarmtune_analyse_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
swarmtune_analyse_LDADD = libengine.a $(LLVM_LIBS)
EXTRA_DIST += bench/features.py
