noinst_LIBRARIES += libreport.a
libreport_a_SOURCES = src/report/listing.c src/report/listing.h
REPORT_ARCHIVES = libreport.a
