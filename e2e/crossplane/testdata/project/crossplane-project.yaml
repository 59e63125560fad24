apiVersion: dev.crossplane.io/v1alpha1
kind: Project
metadata: {name: platform}
spec: {repository: registry.example.org/acme/platform}
