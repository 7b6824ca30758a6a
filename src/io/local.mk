noinst_LIBRARIES += libio.a
libio_a_SOURCES = src/io/error.c src/io/error.h src/io/json.h src/io/json_write.c \
	src/io/text_table.c src/io/text_table.h
libio_a_SOURCES += src/io/file.c src/io/file.h src/io/json_read.c
libio_a_SOURCES += src/io/csv.c src/io/csv.h
libio_a_SOURCES += src/io/cache.c src/io/cache.h src/io/output.c src/io/output.h
libio_a_SOURCES += src/io/csv_text.c src/io/csv_text.h
libio_a_SOURCES += src/io/array.c src/io/array.h
