package script

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

// In these tests § marks an insertion.
func compile(command string) (string, []Problem) { return Compile(strings.Split(command, "§")) }

func TestOrdinaryCommandsCompile(t *testing.T) {
	for _, command := range []string{
		``,
		`git diff § -- § | head -n §`,
		`§ --version`,
		`cd § && FOO=§ make test > § 2>&1`,
		`export A=§ "B=§"; local c=§; declare -a d=(§); readonly e=§; export "$name=§"`,
		`[ § -gt 3 ] && test -n § && [[ -f § && § < b ]]`,
		`n=$(wc -l < §); echo $((n + 1))`,
		`n=$(echo § | wc -c); m=$(grep -c x <<< §); (( n > m ))`,
		`[[ $(git rev-list --count §) -gt 0 ]]`,
		`x=§; (( ${#x} > 3 )); echo "${x:0:7}" $((0x1f))`,
		`a=(§); for i in "${!a[@]}"; do echo "${a[i]}" $((i + ${#a[@]})); done`,
		`n=$(printf %d §); echo $((n * 2)) $(( $(printf '%d\n' §) + 1 ))`,
		`i=0; while read -r line; do i=$((i + 1)); echo "$line"; done <<< §`,
		`while read -r f; do d=$(date); sh -c "echo $d"; done <<< §`,
		`say() { echo "$1"; }; inc() { echo $(($1 + 1)); }; say §; inc 1`,
		`f() { echo "$1" $(($2 + 1)); }; f § 2`,
		`v=§; trap 'rm -- "$v"' EXIT; eval 'echo "$v"'`,
		`eval "$(ssh-agent)"; source ./env.sh §`,
		`bash script.sh §; bash -e § -c; sh < §`,
		`echo § | bash script.sh; echo § | sh -c 'cat > file'`,
		`echo § | xargs -I{} sh -c 'echo "$1"' _ {}`,
		`find § -name § -exec sh -c 'wc "$@"' _ {} +`,
		`echo § | grep bash; echo sh -c §; grep sh -c §; echo § | sudo tee sh.log`,
		`echo § | jq --arg shell bash .; git -c user.name=§ commit`,
		`ssh -p § § 'cat > file' <<< §`,
		`read -r -p § answer; printf -v x %s §; printf "Hello §\n"; printf §`,
		`exit §`,
	} {
		if _, problems := compile(command); problems != nil {
			t.Errorf("%s: %v", command, problems)
		}
	}
}

func TestRereadingIsRefused(t *testing.T) {
	for message, commands := range map[string][]string{
		asArithmetic.what: {
			`echo $((§ + 1))`, `echo "$[§]"`, `((x = §))`, `let x=§`, `let "x = §"`, `builtin let §`, `echo $((1§))`,
			`for ((i = 0; i < §; i++)); do :; done`, `[[ § -eq 1 ]]`, `[[ 1 -lt "§" ]]`,
			`a[§]=1`, `a=([§]=1)`, `echo ${a[§]}`, `echo "${x:§}"`, `echo ${x:0:§}`,
			`declare -i n=§`, `f() { n=§; }; declare -i n; f`, `RANDOM=§`, `echo $(( $(echo §) ))`,
			"cat <<EOF\n$((§))\nEOF", `sh -c 'echo $(($1))' _ §`,
		},
		"by way of $n, would be " + asArithmetic.what: {
			`n=§; echo $((n))`, `m=§; n="$m"; [[ n -gt 1 ]]`, `n=§; let 'n > 1'`, `export "n=§"; ((n))`, `n=(§); ((n[0]))`,
			`for n in §; do ((n)); done`, `read -r m n <<< §; ((n))`, `mapfile n < <(echo §); ((n))`,
			`echo § | while read n; do ((n)); done`, `n=$(echo § | tr a b); ((n))`, `printf -v n %s §; ((n))`,
			`: ${n:=§}; ((n))`, `while :; do ((n)); n=$m; m=§; done`, `f() { shift; n=$1; ((n)); }; f a §`,
			`set -- §; for n; do ((n)); done`, `f() { echo §; }; n=$(f); ((n))`,
		},
		asName.what: {
			`§=1`, `a_§=1 make`, `export §=1`, `export A_§=1`, `declare "§"`, `local "a_§=1"`, `echo ${§}`, `echo ${a_§:-x}`,
			`for § in a; do :; done`, `§() { :; }`, `read §`, `read -a §`, `printf -v § x`, `unset §`, `[[ -v § ]]`,
			`[ -v § ]`, `x=§; echo ${!x}`, `declare -n r=§`, `getopts a §`, `wait -p §`,
		},
		asCode.what: {
			`eval §`, `eval "echo §"`, `command eval echo '§'`, `\eval §`, `x=§; eval "$x"`, `eval "$(tool §)"`,
			`alias a=§`, `env -S §`, `mapfile -C § a`, `compgen -W §`, `X=§ sh -c 'eval "$X"'`,
		},
		asTrap.what:   {`trap § EXIT`, `d=$(mktemp -d §); trap "rm -r $d" EXIT`},
		asSource.what: {`source §`, `. §/env.sh`, `source <(echo §)`},
		asScript.what: {
			`sh -c §`, `bash -euo pipefail -c "echo §"`, `/bin/bash --norc -lc 'echo §'`, `"$SHELL" -c §`, `bash -c -- §`,
			`env A=1 sudo -u x bash -c §`, `xargs sh -c §`, `find . -exec sh -c 'echo §' \;`, `uv run sh -c §`,
			`docker run image sh -c §`, `su user -c §`, `watch -n1 ls §`,
			`echo § | sh`, `echo § | tr a b | sudo bash -s x`, `{ echo §; } | (bash -)`, `bash <<< §`, `bash <(echo §)`,
			"sh <<EOF\necho §\nEOF", "cat <<'EOF' | sh\necho §\nEOF", `. /dev/stdin <<< §`,
			`echo § | xargs -I % sh -c 'echo %'`, `echo § | xargs sh -c`, `f() { sh; }; echo § | f`,
		},
		asRemote.what:     {`ssh host ls §`, `echo § | ssh -p 22 host`},
		asArray.what:      {`declare -a a=§`},
		asDescriptor.what: {`echo >&§`},
		asFormat.what:     {`printf § a`},
		asPrompt.what:     {`PS4=§`, `x=§; echo "${x@P}"`},
		inDelimiter:       {"cat <<§\nx\n" + hole},
		inBackquotes:      {"echo `echo \\§`"},
		cannotQuote:       {`[[ a == @(b|§) ]]`},
	} {
		for _, command := range commands {
			script, problems := compile(command)
			if script != "" || len(problems) != 1 || !strings.Contains(problems[0].Message, message) ||
				problems[0].Literal != 0 || problems[0].Offset != strings.Index(command, "§") {
				t.Errorf("%s: got %q and %v, want %q at the insertion", command, script, problems, message)
			}
		}
	}
}

func TestProblemPlaces(t *testing.T) {
	for command, want := range map[string][2]int{
		`echo "open`:               {0, 5},
		`echo § § && fi`:           {2, 4},
		"echo é §\necho 'open":     {1, 6},
		`echo §; eval § x`:         {1, 7},
		`echo §; echo ${§}`:        {1, 9},
		"cat <<END\n§\nEND \nmake": {1, 1},
		"cat <<'E'\na\n  E\nmake":  {0, 12},
		`echo ${(U)x} §`:           {0, 5},
	} {
		_, problems := compile(command)
		if len(problems) != 1 || [2]int{problems[0].Literal, problems[0].Offset} != want {
			t.Errorf("%s: got %v, want one problem at %v", command, problems, want)
		}
	}
}

func TestAnyCommandCompilesOrIsRefused(t *testing.T) {
	tokens := []string{
		"§", "§", " ", " ", "\n", "'", `"`, "`", `\`, "$", "$(", "$((", "(", ")", "${", "}", "{ ", "[", "]", "[[ ", " ]]", "x", "=", ":-",
		"#", ";", "|", "<<", "<<'E'\n", "\nE\n", "<", "-c ", "sh ", "eval ", "read ", "declare ", "function ", "for ", "ssh ", "printf ", "!",
	}
	rapid.Check(t, func(r *rapid.T) {
		checkCompiled(r, strings.Join(rapid.SliceOf(rapid.SampledFrom(tokens)).Draw(r, "tokens"), ""))
	})
}

// FuzzCompile runs nothing, so it can try any command.
func FuzzCompile(f *testing.F) {
	for _, command := range []string{
		`declare -ai a=§ "b=$c"; read -r n <<< §; ((n))`, `f() { eval "$1"; }; echo § | xargs -I % ssh a sh -c %`,
		`printf '<%s>' a§ "a § b" 'a § $b' $'\t§' ${u:-§} "${x/-/§}" "$(cat <<< §)"`, "cat <<A; cat <<'B'\n§\nA\n$b§\nB\necho `echo §` # §",
		`printf -v a %s §; trap "${!a}" EXIT; source <(env -S b)`,
	} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) { checkCompiled(t, command) })
}

// checkCompiled holds that a command has problems at places within it, or else a script that expands values only in quotes.
func checkCompiled(t interface{ Fatalf(string, ...any) }, command string) {
	literals := strings.Split(command, "§")
	script, problems := Compile(literals)
	for _, p := range problems {
		if p.Offset > len(literals[p.Literal]) {
			t.Fatalf("%v lies outside %q", p, literals)
		}
	}
	if strings.Count(script, hole) > strings.Count(command, hole) {
		t.Fatalf("a hole is left in %q", script)
	}
	file, err := parse(script)
	if err != nil {
		t.Fatalf("%q became %q: %v", command, script, err)
	}
	quoted := []bool{false}
	syntax.Walk(file, func(node syntax.Node) bool {
		inQuotes := quoted[len(quoted)-1]
		switch node := node.(type) {
		case nil:
			quoted = quoted[:len(quoted)-1]
			return true
		case *syntax.DblQuoted:
			inQuotes = true
		case *syntax.Redirect:
			inQuotes = node.Hdoc != nil
		case *syntax.Stmt:
			inQuotes = false
		case *syntax.ParamExp:
			if !inQuotes && node.Param != nil && strings.HasPrefix(node.Param.Value, "__skillrun_") && !strings.Contains(command, "__skillrun_") {
				t.Fatalf("%q became %q, which splits a value", command, script)
			}
		}
		quoted = append(quoted, inQuotes)
		return true
	})
}

func TestStrictLeavesAFunctionWithoutANameToTheShell(t *testing.T) {
	const script = "() echo a"
	if _, checked, err := Strict(script, true); checked != script || err != nil {
		t.Errorf("got %q, %v; want the script as it was", checked, err)
	}
}
