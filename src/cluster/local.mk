noinst_LIBRARIES += libcluster.a
libcluster_a_SOURCES = src/measure/cluster/agent.c src/measure/cluster/agent.h src/measure/cluster/arbiter.c src/measure/cluster/arbiter.h \
	src/measure/cluster/assign.c src/measure/cluster/assign.h src/tune/campaign.c src/tune/campaign.h \
	src/measure/cluster/cluster.c src/measure/cluster/cluster.h src/measure/cluster/dispatch.c \
	src/measure/cluster/file_transfer.c src/measure/cluster/file_transfer.h src/measure/cluster/protocol.h src/measure/cluster/ranked_device.c src/measure/cluster/ranked_device.h \
	src/measure/cluster/team.c src/measure/cluster/team.h src/measure/cluster/team_state.h src/measure/cluster/acceptance.c

check_PROGRAMS += tests/tune/assignment tests/tune/campaigns tests/tune/devices
tests_tune_assignment_LDADD = libcluster.a
tests_tune_campaigns_SOURCES = tests/tune/campaigns.c tests/tune/sample.c tests/tune/sample.h
tests_tune_campaigns_LDADD = libtestsupport.a
tests_tune_devices_SOURCES = tests/tune/devices.c tests/tune/sample.c tests/tune/sample.h
tests_tune_devices_LDADD = libtestsupport.a
