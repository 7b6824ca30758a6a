noinst_LIBRARIES += libintercept.a
libintercept_a_SOURCES = src/intercept/arguments.c src/intercept/arguments.h src/intercept/explain.c \
	src/intercept/explain.h src/intercept/folder.c src/intercept/folder.h src/intercept/groups.c \
	src/intercept/groups.h src/intercept/kept_orders.c src/intercept/kept_orders.h \
	src/intercept/orders.c src/intercept/orders.h src/intercept/problem.c \
	src/intercept/problem.h src/intercept/run.c src/intercept/run.h src/intercept/sample.c src/intercept/sample.h
LAYER_CPPFLAGS = -DSWT_LAYER_FOLDER='"$(pkglibdir)"'
libintercept_a_CPPFLAGS = $(AM_CPPFLAGS) $(LAYER_CPPFLAGS)
