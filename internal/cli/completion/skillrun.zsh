#compdef skillrun
# Completion for skillrun. In ~/.zshrc, after compinit:
#   source <(skillrun completion zsh)

_skillrun() {
  local -a lines whole unfinished
  local line value
  lines=("${(@f)$(command skillrun __complete "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
  case $lines[1] in
    files) compset -P '--[^=]#='; _files; return ;;
    folders) compset -P '--[^=]#='; _files -/; return ;;
  esac
  for line in "${(@)lines[2,-1]}"; do
    value=${line%%$'\t'*}
    line=${line//\\/\\\\}
    line=${${line//:/\\:}/$'\t'/:}
    if [[ $value == *[=/] ]]; then unfinished+=("$line"); else whole+=("$line"); fi
  done
  _describe -V skillrun whole -- unfinished -S ''
}

if [[ $funcstack[1] == _skillrun ]]; then _skillrun "$@"; else compdef _skillrun skillrun; fi
