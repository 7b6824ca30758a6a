# The swarm workload.
