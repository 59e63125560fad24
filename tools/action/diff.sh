#!/usr/bin/env bash
# The step of action.yml that reviews a change. Inputs come as variables, so that none is read as code.
set -euo pipefail
# shellcheck source=tools/action/inputs.sh
source "$(dirname "${BASH_SOURCE[0]}")/inputs.sh"

command=("$WEFT_EXEC" diff --output=markdown)
switch strict "${INPUT_STRICT:-}"
comment=false
if enabled comment "${INPUT_COMMENT:-}"; then
  comment=true
fi

# A checkout is shallow by default, and then lacks the base.
base=$INPUT_BASE
if ! git rev-parse --verify --quiet --end-of-options "$base^{commit}" >/dev/null; then
  depth=()
  if [[ "$(git rev-parse --is-shallow-repository)" == true ]]; then
    depth=(--depth=1)
  fi
  git fetch --quiet --no-tags ${depth[@]+"${depth[@]}"} --end-of-options origin "$base"
  base=$(git rev-parse FETCH_HEAD)
fi
command+=("--base=$base")
add_program

status=0
report=$(env -u GH_TOKEN "${command[@]}") || status=$?
if [[ -z "$report" ]]; then
  exit "$status"
fi
printf '%s\n' "$report" >>"$GITHUB_STEP_SUMMARY"

# Each project has one comment, which later runs edit. Anyone could write its mark, but not as a bot.
if [[ "$comment" == true && -n "${PULL_REQUEST:-}" ]]; then
  mark="<!-- weft diff $(git rev-parse --show-prefix | { cat; echo "$program"; } | git hash-object --stdin) -->"
  comments="repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/comments"
  request=(--method POST "$comments")
  if ids=$(gh api --paginate "$comments" --jq ".[] | select(.user.type == \"Bot\") | select(.body | startswith(\"$mark\")) | .id") && [[ -n "$ids" ]]; then
    request=(--method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids%%$'\n'*}")
  fi
  # The token of a pull request from a fork cannot write, and that is no fault of the change.
  if ! printf '%s\n%s\n' "$mark" "$report" | gh api --silent "${request[@]}" --field body=@-; then
    echo "::warning::Cannot comment, which needs the permission pull-requests: write. The report is in the job's summary."
  fi
fi
exit "$status"
