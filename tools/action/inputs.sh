# shellcheck shell=bash
# What the steps of action.yml share. Each keeps its command line in the array command.

# enabled NAME VALUE succeeds if VALUE is true.
enabled() {
  case "$2" in
    true) return 0 ;;
    false | "") return 1 ;;
    *)
      echo "::error::The input $1 must be true or false."
      exit 2
      ;;
  esac
}

# switch NAME VALUE adds --NAME if VALUE is true.
switch() {
  if enabled "$1" "$2"; then
    command+=("--$1")
  fi
}

# add_program ends the command with the arguments and the path, and sees that there is a pkl if one is needed.
add_program() {
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ -n "$line" ]]; then
      command+=("--argument=$line")
    fi
  done <<<"${INPUT_ARGUMENTS:-}"

  program=${INPUT_FILEPATH:-}
  if [[ -n "$program" ]]; then
    command+=(-- "$program")
  fi

  if [[ "$program" == *.pkl || -f "${program:-.}/main.pkl" ]] || grep -qsE '\.pkl\b|^language: *pkl' "${program:-.}/weft.yaml"; then
    if [[ -z "${PKL_EXEC:-}" ]] && ! command -v pkl >/dev/null; then
      # This is the build that Weft's own tests pin by its checksum.
      PKL_EXEC=$(cd "$GITHUB_ACTION_PATH" && go tool mage tools:install pkl)
      export PKL_EXEC
    fi
  fi

  # On Windows, Git's bash would take an argument such as prefix=/api for a path, and rewrite it.
  export MSYS2_ARG_CONV_EXCL='*'
}
