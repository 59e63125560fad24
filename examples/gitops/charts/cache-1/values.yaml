# -- How many pods to run.
replicas: 1
