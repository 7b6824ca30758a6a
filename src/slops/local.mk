noinst_LIBRARIES += libslops.a
libslops_a_SOURCES = src/slops/curriculum.c src/slops/curriculum.h src/slops/shape.c src/slops/shape.h
