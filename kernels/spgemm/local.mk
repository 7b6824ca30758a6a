# The spgemm workload.
