noinst_LIBRARIES += libspace.a
libspace_a_SOURCES = src/space/config.c src/space/config.h src/space/space.c src/space/space.h
SPACE_ARCHIVES = libspace.a
