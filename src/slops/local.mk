noinst_LIBRARIES += libslops.a
libslops_a_SOURCES = src/capture/forecast/choices.c src/capture/forecast/choices.h src/capture/forecast/training_kernels.c src/capture/forecast/training_kernels.h \
	src/capture/forecast/forecast.c src/capture/forecast/forecast.h src/capture/forecast/examples.c src/capture/forecast/examples.h src/capture/forecast/prediction.c \
	src/capture/forecast/prediction.h src/capture/forecast/shape.c src/capture/forecast/shape.h src/capture/forecast/traits.c src/capture/forecast/traits.h \
	src/capture/forecast/validation.c src/capture/forecast/validation.h
SLOPS_ARCHIVES = libslops.a libapplication.a $(DB_ARCHIVES) libpredict.a libio.a libmodel.a $(EXPR_ARCHIVES)

EXTRA_DIST += bench/new_kernels.c bench/new_kernels.py docs/new-kernels.md
CLEANFILES += bench/new-kernels
bench/new-kernels: bench/new_kernels.c swarmtune$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< $(SLOPS_ARCHIVES) $(LIBS)

check_PROGRAMS += tests/forecast/commands tests/forecast/learning
tests_forecast_commands_LDADD = libtestsupport.a libkernels.a
tests_forecast_learning_LDADD = $(SLOPS_ARCHIVES)
