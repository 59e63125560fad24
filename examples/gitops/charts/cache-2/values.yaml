# -- How many pods to run.
replicaCount: 1
