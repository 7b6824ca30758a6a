noinst_LIBRARIES += libmodel.a
libmodel_a_SOURCES = src/model/clock.h src/model/device.h src/model/flags.c src/model/flags.h src/model/parameter.h \
	src/model/restrict.c src/model/restrict.h src/model/samples.c src/model/samples.h src/model/scan.c src/model/scan.h \
	src/model/environment.h src/model/premises.h src/model/trial.c src/model/trial.h
