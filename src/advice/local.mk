noinst_LIBRARIES += libadvice.a
libadvice_a_SOURCES = src/advice/advice.c src/advice/advice.h src/advice/description.c src/advice/description.h \
	src/advice/training.c src/advice/training.h
