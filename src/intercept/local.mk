noinst_LIBRARIES += libintercept.a
libintercept_a_SOURCES = src/capture/arguments.c src/capture/arguments.h src/capture/explain.c \
	src/capture/explain.h src/capture/folder.c src/capture/folder.h src/capture/groups.c \
	src/capture/groups.h src/capture/kept_orders.c src/capture/kept_orders.h \
	src/capture/orders.c src/capture/orders.h src/capture/problem.c \
	src/capture/problem.h src/capture/run.c src/capture/run.h src/capture/sample.c src/capture/sample.h
LAYER_CPPFLAGS = -DSWT_LAYER_FOLDER='"$(pkglibdir)"'
libintercept_a_CPPFLAGS = $(AM_CPPFLAGS) $(LAYER_CPPFLAGS)
