noinst_LIBRARIES += libio.a
libio_a_SOURCES = src/base/error.c src/base/error.h src/base/json.h src/base/json_write.c \
	src/base/text_table.c src/base/text_table.h
libio_a_SOURCES += src/base/file.c src/base/file.h src/base/json_read.c
libio_a_SOURCES += src/base/csv.c src/base/csv.h
libio_a_SOURCES += src/base/cache.c src/base/cache.h src/base/output.c src/base/output.h
libio_a_SOURCES += src/base/csv_text.c src/base/csv_text.h
libio_a_SOURCES += src/base/array.c src/base/array.h src/base/terminal.c src/base/terminal.h
libio_a_SOURCES += src/base/decimal.h src/base/lines.c src/base/lines.h src/base/parallel.c src/base/parallel.h
libio_a_SOURCES += src/base/csv_number.c src/base/csv_number.h src/base/record.c src/base/record.h

check_PROGRAMS += tests/io/decimal tests/io/large tests/io/printing
tests_io_decimal_LDADD = libio.a
tests_io_large_LDADD = libtestsupport.a libio.a
tests_io_printing_LDADD = libtestsupport.a
