noinst_LIBRARIES += libio.a
libio_a_SOURCES = src/io/error.c src/io/error.h src/io/json.h src/io/json_write.c \
	src/io/text_table.c src/io/text_table.h
libio_a_SOURCES += src/io/file.c src/io/file.h src/io/json_read.c
libio_a_SOURCES += src/io/csv.c src/io/csv.h
libio_a_SOURCES += src/io/cache.c src/io/cache.h src/io/output.c src/io/output.h
libio_a_SOURCES += src/io/csv_text.c src/io/csv_text.h
libio_a_SOURCES += src/io/array.c src/io/array.h src/io/terminal.c src/io/terminal.h
libio_a_SOURCES += src/io/decimal.h src/io/lines.c src/io/lines.h src/io/parallel.c src/io/parallel.h
libio_a_SOURCES += src/io/csv_number.c src/io/csv_number.h src/io/record.c src/io/record.h

check_PROGRAMS += tests/io/decimal tests/io/large tests/io/printing
tests_io_decimal_LDADD = libio.a
tests_io_large_LDADD = libtestsupport.a libio.a
tests_io_printing_LDADD = libtestsupport.a
