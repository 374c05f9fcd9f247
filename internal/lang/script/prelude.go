package script

// commonPrelude has the functions that a strict script calls in any shell. 141 is the code of a command whose
// reader had read enough. Where the shell drops an exit code, __skillrun_note leaves it in a file for a later check.
const commonPrelude = `
__skillrun_codes=$1-codes
__skillrun_return() { return "$1"; }
__skillrun_excuse() { [ "$1" = "$2" ] || return "$1"; }
__skillrun_first() {
	while [ $# -gt 1 ]; do
		case $1 in 0 | 141) shift ;; *) break ;; esac
	done
	return "$1"
}
__skillrun_note() { __skillrun_first $? 0 || echo $? >>"$__skillrun_codes$1"; }
__skillrun_noted() {
	[ -s "$__skillrun_codes$1" ] || return 0
	IFS= read -r __skillrun_noted <"$__skillrun_codes$1"
	: >|"$__skillrun_codes$1"
	return "$__skillrun_noted"
}
__skillrun_watch() { trap "__skillrun_note $1" EXIT; }
__skillrun_check() {
	__skillrun_code=$?
	__skillrun_noted "$1" || case $- in *e*) return "$__skillrun_noted" ;; esac
}
__skillrun_writer() {
	{ __skillrun_said=$("$@" 2>&1 >&9 9>&-) && set -- 0 || set -- $?; } 9>&1
	case $1$__skillrun_said in [!0]*[Bb]roken\ pipe* | [!0]*EPIPE* | [!0]*signal\ 13*) return 141 ;; esac
	[ -z "$__skillrun_said" ] || printf '%s\n' "$__skillrun_said" >&2
	return "$1"
}
`

// Before 4.4, bash drops -e in a $(…), and there the trap stands in for it.
const bashPrelude = `
__skillrun_pipe() { __skillrun_first "${PIPESTATUS[@]}"; }
__skillrun_line=$1-line
__skillrun_stop() {
	case $- in *e*) ;; *) [ "$BASH_SUBSHELL" -gt 0 ] && [ -n "$__skillrun_inherit" ] || return 0 ;; esac
	[ "$BASH_SUBSHELL" -gt 0 ] || echo "${BASH_LINENO[${#BASH_LINENO[@]} - 1]}" 2>/dev/null >"$__skillrun_line" || :
	[ "$1" = "${!#}" ] || exit "$1"
	shift
	__skillrun_first "$@" || exit
}
shopt -s inherit_errexit 2>/dev/null && __skillrun_inherit=
trap '__skillrun_stop $? "${PIPESTATUS[@]}"' ERR
set -E
`

// Plain sh has no PIPESTATUS, so a stage that fails notes its code.
const shPrelude = `
__skillrun_pipe() {
	set -- $? "$1"
	__skillrun_noted "$2" && return "$1"
}
`

// searchWrapper goes before a search that xargs or find starts, as they cannot tell finding nothing from an error.
const searchWrapper = `sh -c '"$@"; case $? in 0 | 1) ;; 141) kill -PIPE $$ ;; *) exit 2 ;; esac' sh `
