name: Weft render
description: Render and validate Kubernetes manifests from a KCL or Pkl program, with its Helm charts and Kustomize steps
branding:
  icon: layers
  color: blue

inputs:
  filepath:
    description: The program, or its folder. The default is the project's main.k or main.pkl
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
