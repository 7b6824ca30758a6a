noinst_LIBRARIES += libdevice.a
libdevice_a_SOURCES = src/backend/opencl/device.c src/backend/opencl/device.h src/backend/opencl/energy.c src/backend/opencl/energy.h \
	src/backend/opencl/log.c src/backend/opencl/log.h src/backend/opencl/programs.c src/backend/opencl/programs.h src/backend/opencl/status.c src/backend/opencl/status.h
libdevice_a_SOURCES += src/backend/opencl/binaries.c src/backend/opencl/binaries.h
libdevice_a_SOURCES += src/backend/opencl/caches.c src/backend/opencl/caches.h src/backend/opencl/drivers.c src/backend/opencl/drivers.h

check_PROGRAMS += tests/device/drivers
tests_device_drivers_LDADD = libtestsupport.a
