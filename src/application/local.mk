noinst_LIBRARIES += libapplication.a
libapplication_a_SOURCES = src/application/evidence.c src/application/evidence.h src/application/plan.c \
	src/application/plan.h
