noinst_LIBRARIES += libmodel.a
libmodel_a_SOURCES = src/base/clock.h src/base/device.h src/base/flags.c src/base/flags.h src/base/parameter.h \
	src/problem/source/restrict.c src/problem/source/restrict.h src/base/samples.c src/base/samples.h src/problem/source/scan.c src/problem/source/scan.h \
	src/base/environment.h src/base/premises.h src/base/trial.c src/base/trial.h
