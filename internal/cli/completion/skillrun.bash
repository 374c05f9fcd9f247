# Completion for skillrun. In ~/.bashrc:
#   eval "$(skillrun completion bash)"

_skillrun() {
  local line=${COMP_LINE:0:COMP_POINT} kind value rest
  # Bash replaces only $2, the part of the word after its last : or =.
  local kept=${line%"$2"}
  local quote=${kept: -1}
  kept=${kept##*[[:space:]]}
  kept=${kept//[\"\'\\]/}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r value rest; do
      [[ $value == *[=/] ]] && compopt -o nospace 2>/dev/null
      value=${value#"$kept"}
      # Inside an open quote, leave out what would not stay text there.
      case $quote in
        \') [[ $value == *\'* ]] && continue ;;
        \") [[ $value == *[\$\`\\\"\!]* ]] && continue ;;
        *) [[ $value ]] && printf -v value %q "$value" ;;
      esac
      COMPREPLY+=("$value")
    done
  } < <(command skillrun __complete "$line" 2>/dev/null)
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}

complete -F _skillrun skillrun
