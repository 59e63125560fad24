name: Weft render
description: Render and validate Kubernetes manifests from a KCL or Pkl program, with its Helm charts and Kustomize steps
branding:
  icon: layers
  color: blue

inputs:
  filepath:
    description: The program, or its folder. The default is the project's targets, or else its main.k or main.pkl
    default: ""
  output:
    description: A folder to write one file for each manifest to. Without it, the manifests go to the log, unless there is a Secret among them
    default: ""
  check:
    description: If true, write nothing, and fail with a diff if the output folder is out of date
    default: "false"
  strict:
    description: If true, fail if a kind has no schema, or a link between objects is broken
    default: "false"
  allow-empty:
    description: If true, succeed when the program yields no manifest
    default: "false"
  arguments:
    description: Arguments of the program, as one NAME=VALUE on each line
    default: ""
  base:
    description: A commit or a branch to compare with, such as the base of a pull request. What changes goes to the job's summary, and an error fails the job
    default: ""
  comment:
    description: If true, also keep that report in a comment of the pull request
    default: "false"
  token:
    description: The token for that comment
    default: ${{ github.token }}
  working-directory:
    description: The folder that the paths start from
    default: .

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        # Its cache takes a key only from files in the workspace, and the action's are outside.
        cache: false
    - name: Build weft
      id: build
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
      # Windows starts a program only by a name that ends in .exe.
      run: |
        program="$RUNNER_TEMP/weft-action/weft$(go env GOEXE)"
        go build -o "$program" ./tools/weft
        echo "program=$program" >>"$GITHUB_OUTPUT"
    - name: Review
      if: inputs.base != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        WEFT_EXEC: ${{ steps.build.outputs.program }}
        INPUT_FILEPATH: ${{ inputs.filepath }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_COMMENT: ${{ inputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        # Programs can read the environment, so only a step that is to comment has the token.
        GH_TOKEN: ${{ inputs.comment == 'true' && inputs.token || '' }}
      run: bash "$GITHUB_ACTION_PATH/tools/action/diff.sh"
    - name: Render
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        WEFT_EXEC: ${{ steps.build.outputs.program }}
        INPUT_FILEPATH: ${{ inputs.filepath }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ALLOW_EMPTY: ${{ inputs.allow-empty }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: bash "$GITHUB_ACTION_PATH/tools/action/render.sh"
