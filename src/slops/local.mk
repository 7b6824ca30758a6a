noinst_LIBRARIES += libslops.a
libslops_a_SOURCES = src/slops/choices.c src/slops/choices.h src/slops/curriculum.c src/slops/curriculum.h \
	src/slops/forecast.c src/slops/forecast.h src/slops/lessons.c src/slops/lessons.h src/slops/prediction.c \
	src/slops/prediction.h src/slops/shape.c src/slops/shape.h src/slops/traits.c src/slops/traits.h \
	src/slops/validation.c src/slops/validation.h
SLOPS_ARCHIVES = libslops.a libapplication.a $(DB_ARCHIVES) libpredict.a libio.a libmodel.a $(EXPR_ARCHIVES)

EXTRA_DIST += bench/new_kernels.c bench/new_kernels.py docs/new-kernels.md
CLEANFILES += bench/new-kernels
bench/new-kernels: bench/new_kernels.c swarmtune$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< $(SLOPS_ARCHIVES) $(LIBS)

check_PROGRAMS += tests/slops/commands tests/slops/learning
tests_slops_commands_LDADD = libtestsupport.a libkernels.a
tests_slops_learning_LDADD = $(SLOPS_ARCHIVES)
