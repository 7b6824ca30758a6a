# The apriori workload.
