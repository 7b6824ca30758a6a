noinst_LIBRARIES += libcluster.a
libcluster_a_SOURCES = src/cluster/agent.c src/cluster/agent.h src/cluster/arbiter.c src/cluster/arbiter.h \
	src/cluster/assign.c src/cluster/assign.h src/cluster/campaign.c src/cluster/campaign.h \
	src/cluster/cluster.c src/cluster/cluster.h src/cluster/deal.c \
	src/cluster/parcel.c src/cluster/parcel.h src/cluster/protocol.h src/cluster/station.c src/cluster/station.h \
	src/cluster/team.c src/cluster/team.h src/cluster/team_state.h src/cluster/verdict.c

check_PROGRAMS += tests/tune/assignment tests/tune/campaigns tests/tune/devices
tests_tune_assignment_LDADD = libcluster.a
tests_tune_campaigns_SOURCES = tests/tune/campaigns.c tests/tune/sample.c tests/tune/sample.h
tests_tune_campaigns_LDADD = libtestsupport.a
tests_tune_devices_SOURCES = tests/tune/devices.c tests/tune/sample.c tests/tune/sample.h
tests_tune_devices_LDADD = libtestsupport.a
