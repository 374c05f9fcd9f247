//go:build unix

package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/lang/script"
)

type strictCase struct {
	script, stdout string
	code           int
}

// portableCases hold in bash and in plain sh. The file f has the lines a and b.
var portableCases = []strictCase{
	{"cd missing 2>/dev/null || exit 7; echo on", "", 7},
	{"echo one\nfalse\necho two", "one", 1},
	{"no-such-program | sort; echo on", "", 127},
	{"no-such-program | grep x | sort; echo on", "", 127},
	{"echo a | (exit 3) | cat; echo on", "", 3},
	{"echo a | while read x; do false; done; echo on", "", 1},
	{"x=$(false); echo on", "", 1},
	{"x=$(false; echo a); echo on", "", 1},
	{"x=$(no-such-program | sort); echo on", "", 127},
	{"x=`no-such-program | sort`; echo on", "", 127},
	{"x=${unset:-$(no-such-program | sort)}; echo on", "", 127},
	{"(exit 4); echo on", "", 4},
	{"(false; echo in); echo on", "", 1},
	{"f() { false; echo in; }; f; echo on", "", 1},
	{"f() ( exit 5 ); f; echo on", "", 5},
	{"for x in a b; do (exit 3) | cat; echo $x; done", "", 3},
	{"case a in a) (exit 3) | cat;; esac; echo on", "", 3},
	{"true && (exit 3) | cat; echo on", "", 3},
	{"grep a missing | wc -l >/dev/null; echo on", "", 2},
	{"cat missing | grep a | cat; echo on", "", 1},
	{"diff f missing | cat; echo on", "", 2},
	{"cat f | grep none; echo on", "", 1},
	{"git -C missing grep a | cat; echo on", "", 128},
	{"(exit 3) | grep -v a | cat && echo shipped", "", 3},
	{"cat missing && echo in\necho on", "", 1},
	{"true && (exit 3) && echo in; echo on", "", 3},
	{"for x in a b; do cat missing && echo $x; done; echo on", "", 1},
	{"echo missing | xargs grep none | wc -l; echo on", "0", 123},
	{"find missing -exec grep none {} + | wc -l; echo on", "0", 1},
	{"cat <<END; echo on\n$(no-such-program)a\nEND", "a", 127},
	{"echo \"a$(no-such-program)b\" `exit 3`; echo on", "ab", 127},
	{"for x in $(no-such-program); do echo $x; done; echo on", "", 127},
	{"sh -c 'echo a; exit 3' | head -1; echo on", "a", 3},
	{"sh -c 'echo Broken pipe >&2; exit 3' | sed s/a/b/ | awk 1; echo on", "", 3},
	{"set -e; false; echo $?", "", 1},
	{"false\nif true; then echo $?; fi", "", 1},

	{"yes | head -1; seq 1000000 | head -1; echo on", "y 1 on", 0},
	{"yes | cat | sed s/y/n/ | head -1", "n", 0},
	{"while :; do echo y; done | head -1", "y", 0},
	{"f() { yes; }; f | head -1", "y", 0},
	{"yes f | xargs cat | head -1", "a", 0},
	{"grep none f | wc -l; cat f | grep none | wc -l", "0 0", 0},
	{"LC_ALL=C env grep none f | wc -l; \\grep none f 2>&1 | wc -l; <f grep none | wc -l", "0 0 0", 0},
	{"echo f | xargs grep none | wc -l", "0", 0},
	{"echo f | xargs -n 1 -I % grep none % | wc -l; find . -name f -exec grep none {} + | wc -l", "0 0", 0},
	{"find . -name f -exec grep -q none {} \\; -print | wc -l; yes f | xargs grep -h a | head -1", "0 a", 0},
	{"A=y sh -c 'trap \"\" PIPE; yes $A' | head -1; sh -c 'trap \"\" PIPE; yes' 2>/dev/null | sed 1q", "y y", 0},
	{"n=$(grep -c none f); x=$(cat f | grep none); echo $n$x; cat missing 2>/dev/null | wc -l", "0 0", 0},
	{"sh -c 'trap \"\" PIPE; yes' | grep -m1 y; sh -c 'trap \"\" PIPE; yes' | awk '{ print; exit }'", "y y", 0},
	{"has() { x=$(grep none f); }; has || echo no", "no", 0},
	{"(exit 3)\ncode=$?\ngrep -q none f\nif [ $? -ne 0 ]; then echo $code; fi; (exit 4) | cat; echo $?", "3 4", 0},
	{"for i in 1 2; do cat missing && break; echo $i; done; cat missing && ok=1; echo on", "1 2 on", 0},
	{"no=false; has() { return 1; }; $no && echo a; has && echo b; cat missing 2>/dev/null && echo c; true && [ -f g ] && echo d; echo on", "on", 0},
	{"cat <<END\n$(grep -c none f) $(cat missing 2>/dev/null)\nEND", "0", 0},
	{"diff f /dev/null | wc -l; cmp -s f /dev/null | wc -l", "3 0", 0},
	{"git --no-pager -c a.b=c grep --no-index none | wc -l", "0", 0},
	{"n=$(grep none f | wc -l); y=`yes | head -1`; echo $n $y \"$(yes | head -1)\"", "0 y y", 0},
	{"echo \"`echo \\`yes | head -1\\` | cat`\"", "y", 0},
	{"if grep none f | wc -l; then yes | head -1 && grep none f | wc -l && echo on; fi", "0 y 0 on", 0},
	{"x=${unset:-$(grep none $(echo f) | wc -l)}; echo $x \"${unset:-$(yes | head -1)}\"", "0 y", 0},
	{"if yes | grep -q y; then echo found; fi", "found", 0},
	{"{ grep none f; grep a f; grep none f; } | cat", "a", 0},
	{"search() { grep none f; }; search | wc -l", "0", 0},
	{"for x in f g; do [ -f $x ] && echo $x; done | sort", "f", 0},
	{"for x in f g; do [ -f $x ] && # a comment\n echo $x; done | sort", "f", 0},
	{"false || true; false | cat || echo handled; if false; then :; fi; [ -f g ] && echo no; ! true; echo on", "handled on", 0},
	{"if (exit 3) | cat; then echo yes; else echo no; fi; if ! (exit 3) | cat; then echo failed; fi", "no failed", 0},
	{"if (echo FAIL; exit 1) | grep FAIL; then echo red; fi; (echo FAIL; exit 1) | grep -q FAIL && echo red", "FAIL red red", 0},
	{"for x in $(echo g); do [ -f $x ] && echo $x; done; echo on", "on", 0},
	{"echo $(grep -c none f) $([ -f g ] && echo g) $(cat missing 2>/dev/null)", "0", 0},
	{"set +e; false; echo $?; x=$(false; echo a); echo $x; (exit 3) | cat; echo $?", "1 a 3", 0},
	{"cat <<END | sort; echo on\nb\n$(yes | head -1)\nEND\ncat <<END |\nc\nEND\ncat # a comment", "b y on c", 0},
	{"echo é | cat;echo a|cat&\nwait", "é a", 0},
	{"echo a | (cat)# a comment", "a", 0},
	{"set -u; echo $(echo a) | cat; echo $#", "a 0", 0},
	{"trap 'echo cleaned' EXIT; (exit 3) | cat; echo on", "cleaned", 3},
}

var bashCases = []strictCase{
	{"(exit 3) | false; echo on", "", 3},
	{"no-such-program | grep x", "", 127},
	{"{ false; echo in; } | cat; echo on", "", 1},
	{"f() { false; echo in; }; f | cat; echo on", "", 1},
	{"f() { false; echo in; }; x=$(f); echo on", "", 1},
	{"[[ -f g ]]; echo on", "", 1},
	{"export x=$(exit 3); echo on", "", 3},
	{"f() { local a=$1 x=\"$(exit 3)\" y=$(true); echo in; }; f; echo on", "", 3},
	{"x=$(exit 3)/$(true); echo on", "", 3},
	{"x=($(exit 3)); echo on", "", 3},
	{"x=$(exit 3) true; echo on", "", 3},
	{"cat <(cat missing); echo on", "", 1},
	{"while read -r x; do echo $x; done < <(echo a; exit 3); echo on", "a", 3},
	{"diff <(no-such-program) f | wc -l; echo on", "3", 127},
	{"cat <<< \"$(exit 3)\"; echo on", "", 3},
	{"[[ -z $(exit 3) ]]; echo on", "", 3},
	{"echo $(grep a missing) | cat; echo on", "", 2},

	{"n=0; ((n++)); ((n -= 1)); echo $n $(<f)", "0 a b", 0},
	{"(exit 3) | cat\necho ${PIPESTATUS[0]}", "3", 0},
	{"n=0; let n++; read -r -d '' x <<END\na\nEND\necho $n $x", "1 a", 0},
	{"head -1 <(yes); while read -r x; do [ $x = a ] && echo $x; done < <(cat f); echo on", "y a on", 0},
	{"set +o pipefail; false | cat; echo on", "on", 0},
	{"set -euo pipefail; IFS=$'\\n'; grep none f | wc -l; echo $(echo a)", "0 a", 0},
	{"set +e; (exit 3); echo $? $(echo a)", "3 a", 0},
	{"export x=$(exit 3) || true; [ -z \"$(false)\" ] && echo on", "on", 0},
	{"f() { false; echo in; }; if f; then echo on; fi; x=$(exit 3) || echo $?", "in on 3", 0},
	{"cat <(grep none f; yes | head -1); time yes | head -1", "y y", 0},
	{"sleep $(echo 60) & kill $!; wait $! || echo $?", "143", 0},
}

func testStrict(t *testing.T, cases []strictCase) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte("a\nb\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		out := run(t, Command{Script: c.script, Dir: dir, Strict: true})
		if stdout := strings.Join(strings.Fields(out.Stdout), " "); stdout != c.stdout || out.Code != c.code {
			t.Errorf("%s\nprinted %q and exited with %d, want %q and %d\n%s", c.script, stdout, out.Code, c.stdout, c.code, out.Stderr)
		}
	}
}

// To try another bash, such as macOS's 3.2, put it first on the PATH.
func TestStrictInBash(t *testing.T) {
	needBash(t)
	testStrict(t, portableCases)
	testStrict(t, bashCases)
}

func TestStrictInPlainSh(t *testing.T) {
	bin := t.TempDir()
	for name := range strings.FieldsSeq("dash awk cat cmp diff env find git grep head rm sed seq sort wc xargs yes") {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Skip(err)
		}
		if err := os.Symlink(program, filepath.Join(bin, strings.Replace(name, "dash", "sh", 1))); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	testStrict(t, portableCases)
}

func TestStrictKeepsLineNumbers(t *testing.T) {
	needBash(t)
	const script = "echo a | cat\nexport x=$(echo b |\n cat)\nno-such-program | sort"
	out := run(t, Command{Script: script, Strict: true, Env: []string{"LC_ALL=C"}})
	if !strings.HasSuffix(out.Stderr, "line 4: no-such-program: command not found\n") || strings.Contains(out.Stderr, "skillrun") {
		t.Errorf("got %+v", out)
	}
}

func TestStrictNamesTheLineWhereItStopped(t *testing.T) {
	needBash(t)
	for script, want := range map[string]int{
		"true\nfalse\ntrue":             2,
		"true\n\nfalse | cat\ntrue":     3,
		"f() {\nfalse\n}\nf\ntrue":      4,
		"true\nexport x=$(false)\ntrue": 2,
		"true\nfalse":                   0,
		"set +e\nfalse\nexit 1\ntrue":   0,
		"false || true\nexit 1\ntrue":   0,
	} {
		if out := run(t, Command{Script: script, Strict: true}); out.Line != want {
			t.Errorf("%q stopped in line %d, want %d", script, out.Line, want)
		}
	}
}

// A rewritten script parses and has the lines that it had.
func FuzzStrict(f *testing.F) {
	for _, c := range append(portableCases, bashCases...) {
		f.Add(c.script)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, bash := range []bool{true, false} {
			_, checked, err := script.Strict(text, bash)
			if err != nil {
				return
			}
			if _, problems := script.Compile([]string{checked}); problems != nil || strings.Count(checked, "\n") != strings.Count(text, "\n") {
				t.Errorf("%q became %q: %v", text, checked, problems)
			}
		}
	})
}
