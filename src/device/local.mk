noinst_LIBRARIES += libdevice.a
libdevice_a_SOURCES = src/device/device.c src/device/device.h src/device/energy.c src/device/energy.h \
	src/device/log.c src/device/log.h src/device/programs.c src/device/programs.h src/device/status.c src/device/status.h
libdevice_a_SOURCES += src/device/binaries.c src/device/binaries.h
libdevice_a_SOURCES += src/device/caches.c src/device/caches.h src/device/drivers.c src/device/drivers.h

check_PROGRAMS += tests/device/drivers
tests_device_drivers_LDADD = libtestsupport.a
