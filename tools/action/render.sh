#!/usr/bin/env bash
# The step of action.yml that renders. Inputs come as variables, so that none is read as code.
set -euo pipefail
# shellcheck source=tools/action/inputs.sh
source "$(dirname "${BASH_SOURCE[0]}")/inputs.sh"

command=("$WEFT_EXEC" render)
switch check "${INPUT_CHECK:-}"
switch strict "${INPUT_STRICT:-}"
switch allow-empty "${INPUT_ALLOW_EMPTY:-}"
if [[ -n "${INPUT_OUTPUT:-}" ]]; then
  command+=("--output=$INPUT_OUTPUT")
fi
add_program

if [[ -n "${INPUT_OUTPUT:-}" || "${INPUT_CHECK:-}" == true ]]; then
  exec "${command[@]}"
fi

# Whoever can see a run can read its log.
manifests=$("${command[@]}")
if grep -Eq "^[ -]*kind: Secret$" <<<"$manifests"; then
  echo "The manifests are valid. They name the kind Secret, so they are not shown; set the input output to get them as files."
else
  printf '%s\n' "$manifests"
fi
