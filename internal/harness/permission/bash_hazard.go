package permission

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/text/lazy"
)

// unsafeFlags are the flags with which a command that seems to do one thing writes a file or runs a program. A
// wildcard does not cover them: a rule must name them.
var unsafeFlags = flagTable(map[string]string{
	"git diff,git log,git show,git whatchanged,git shortlog,git reflog,git rev-list,git blame,git annotate,git stash," +
		"git range-diff,git diff-tree,git diff-index,git diff-files": "--output --ext-diff",
	"git grep":                         "-O --open-files-in-pager",
	"git fetch,git pull,git ls-remote": "--upload-pack --exec",
	"git clone":                        "-u -c --upload-pack --config --template",
	"git push":                         "--receive-pack --exec",
	"git rebase":                       "-x --exec",
	"git archive":                      "-o --output --exec",
	"go build,go test,go vet,go list":  "-exec -toolexec -vettool -ldflags",
	"go env":                           "-w -u",
	"find":                             "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls",
	"fd,fdfind":                        "-x -X --exec --exec-batch",
	"rg":                               "--pre --hostname-bin",
	"sort":                             "-o --output --compress-program",
	"tree":                             "-o -R",
	"base64,iconv,shuf":                "-o --output",
	"less":                             "-o -O --log-file --LOG-FILE",
	"man":                              "-P -H -C --pager --html --config-file",
	"file":                             "-C --compile",
	"date":                             "-s --set",
	"yq":                               "-i -s --inplace --in-place --split-exp",
	"tar":                              "-I -F --to-command --checkpoint-action --use-compress-program --info-script --rsh-command",
	"sed":                              "-i -I -f --in-place --file",
	"awk,gawk,mawk":                    "-f -i -l -E -o -p -d -W --file --include --load --exec --pretty-print --profile --dump-variables",
})

func flagTable(rows map[string]string) map[string][]string {
	t := map[string][]string{}
	for names, flags := range rows {
		for name := range strings.SplitSeq(names, ",") {
			t[name] = strings.Fields(flags)
		}
	}
	return t
}

var valueless = lazy.Regexp(`^(-\d+|-p|--.*=.*|--(stat|numstat|shortstat|cached|staged|name-only|name-status|oneline|follow|no-.*))$`)

// takesNoValue reports whether a "--" after the word surely ends the flags, rather than being its value.
func (w word) takesNoValue() bool {
	return !w.mayHideFlag() && (!w.isFlag() || valueless().MatchString(w.text))
}

// whyUnsafe says how a command that matches the pattern does more than its author can have meant, or returns "".
func (p pattern) whyUnsafe(c command) string {
	if len(c.args) == 0 {
		return ""
	}
	name, args := c.program(), c.args[1:]
	if name == "git" || name == "go" {
		if len(p.args) == 1 && p.open {
			return "" // all of git or go is granted, and can do anything
		}
		// The name takes in the subcommand. An option before that, such as -c, can change what it runs.
		for i := 0; i < len(args) && !strings.Contains(name, " "); i++ {
			switch text := args[i].text; {
			case text == "-C" || text == "-c" && slices.Contains(p.args, args[i]):
				i++
			case !args[i].isFlag() && args[i].known():
				name += " " + text
			case text != "--no-pager" && !slices.Contains(p.args, args[i]):
				return "a rule must name " + formatWords(args[i])
			}
		}
	}
	flags := unsafeFlags[name]
	for i, arg := range args {
		if flags == nil || arg.text == "--" && name != "find" && (i == 0 || args[i-1].takesNoValue()) {
			break
		}
		if arg.mayHideFlag() {
			return "a variable, substitution or glob could turn into a flag of " + name + " that writes or runs; spell it out"
		}
		for _, flag := range flags {
			if arg.setsFlag(flag) && !slices.ContainsFunc(p.args, func(w word) bool { return w.setsFlag(flag) }) {
				return name + " " + flag + " writes or runs something, so a rule must name it"
			}
		}
	}
	if check := unsafeArguments[name]; check != nil && check(args) && !slices.Equal(p.args[max(0, len(p.args)-len(c.args)):], c.args) {
		return formatWords(c.args...) + " may write or run something"
	}
	return ""
}

// setsFlag reports whether a word gives a flag: also abbreviated, with its value, or among other letters.
func (w word) setsFlag(flag string) bool {
	name, _, _ := strings.Cut(w.text, "=")
	long := strings.HasPrefix(name, "--")
	switch {
	case !w.isFlag():
		return false
	case strings.HasPrefix(flag, "--"):
		return len(name) > 2 && strings.HasPrefix(flag, name)
	case len(flag) == 2 && !long:
		return strings.Contains(w.text, flag[1:])
	}
	return name == flag || name == "-"+flag
}

// unsafeArguments holds a test for each program that can write or run something without a flag.
var unsafeArguments = map[string]func(args []word) bool{
	"uniq": namesOutput, "xxd": namesOutput, "test": testsVariable, "[": testsVariable,
	"awk": awkWritesOrRuns, "gawk": awkWritesOrRuns, "mawk": awkWritesOrRuns, "sed": sedWritesOrRuns,
	"printf": func(args []word) bool { return len(args) > 0 && (args[0].setsFlag("-v") || args[0].mayHideFlag()) },
}

// namesOutput reports a second operand, which uniq overwrites.
func namesOutput(args []word) bool {
	first := slices.IndexFunc(args, func(w word) bool { return !w.isFlag() || w.text == "--" })
	return first >= 0 && first < len(args)-1 || slices.ContainsFunc(args, func(w word) bool { return w.many })
}

// testsVariable reports test -v 'a[…]', which evaluates the index.
func testsVariable(args []word) bool {
	for i, arg := range args {
		if arg.mayBe("-v") && (arg.many || i+1 < len(args) && strings.ContainsAny(args[i+1].text, "["+unknown)) {
			return true
		}
	}
	return false
}

var awkAction = lazy.Regexp(`(?s)system|getline|@|print.*[>|]|` + unknown)

func awkWritesOrRuns(args []word) bool {
	return slices.ContainsFunc(args, func(w word) bool { return awkAction().MatchString(w.text) })
}

// sedPrints matches the scripts that only select, replace and print. Others may write with w, or run with e.
var sedPrints = sync.OnceValue(func() *regexp.Regexp {
	part := func(end string) string {
		return `([^\\\n\[` + end + `]|\\.|\[\^?[^\]\[\\\n^` + end + `]+\])*[` + end + `]`
	}
	address := `(\d+|\$|/` + part("/") + `)`
	replace := func(end string) string { return `s[` + end + `]` + part(end) + part(end) + `[gpiI\d]*` }
	actions := `[pdq=]|` + replace("/") + `|` + replace("|") + `|` + replace("#")
	return regexp.MustCompile(`^( *(` + address + `(,` + address + `)?)?!? *(` + actions + `) *(;|$))+$`)
})

var sedSwitch = lazy.Regexp(`^(-[nErsuz]*[ie]?|-i\.\w+|--quiet|--in-place)$`)

func sedWritesOrRuns(args []word) bool {
	first := true
	for i, arg := range args {
		if arg.isFlag() {
			if !sedSwitch().MatchString(arg.text) {
				return true
			}
			continue
		}
		script := first || args[i-1].isFlag() && strings.HasSuffix(args[i-1].text, "e")
		if script && arg.text != "" && (!arg.known() || !sedPrints().MatchString(arg.text)) {
			return true
		}
		first = first && arg.text == ""
	}
	return false
}
