# What this project imports. Run weft generate after a change.
version: 1
language: kcl
charts:
  - name: web
    repository: http://charts.example.org
    version: ^0.1
schemas:
  - name: edge
    sources:
      - https://git.example.org/upstream.git//route.yaml?ref=main
      - augments.yaml
