name: Manifests
on: pull_request
permissions:
  contents: read
jobs:
  render:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          base: ${{ github.event.pull_request.base.sha }}
          comment: true
          filepath: envs/prod.k
          output: rendered/prod
          check: true
          strict: true
          working-directory: deploy
          arguments: |
            replicas=3
