package permission

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/lang/script"
)

var refusedDiffs = []string{
	"git diff; touch x", "git diff && touch x", "git diff | touch x", "git diff & touch x", "git diff\ntouch x",
	"git diff $(touch x)", "git diff `touch x`", "git diff <(touch x)", `git diff -- "a$(touch x)"`, "(touch x)",
	"git diff <<E\n$(touch x)\nE", "git diff <<< $(touch x)", "if git diff; then touch x; fi",
	"git diff > x", "git diff >> x", "git diff &> x", "git diff >& x", "git diff >| x", "git diff 1<> x", "{ git diff; } > x", "> x",
	"git diff < /dev/tcp/host.test/80", "git diff {PATH}>/dev/null", "git diff > $X", `git diff -- "$(< a)"`,
	"git difftool", "git diff-tree", "./git diff", "git -c core.pager=x diff", "git -C other diff", "$G diff", "git $D", `"git diff"`,
	"git diff --output=x", "git diff --output x", "git diff --outp=x", `git diff '--out'"put"=x`, `git diff \--output=x`, "git diff --ext-diff",
	`git diff $'\x2d-output=x'`, "git diff {--output=x,}", "git diff --out{p,}ut=x", "git diff *", "git diff -[-]output=x", "git diff $X", `git diff "$X"`,
	"git diff a$X", "git diff --out$X", "git diff ${X:---output=x}", "git diff -S -- --output=x", "git diff --out\\\nput=x", `git diff "a$@"`,
	"for f in --output=x; do git diff $f; done", "for PATH in .; do git diff; done",
	"GIT_EXTERNAL_DIFF=x git diff", "PATH=. git diff", "PATH=.; git diff", "export PATH=.; git diff", "GIT_PAGER=x git diff", "IFS=x; git diff",
	"env git diff", "env PATH=. git diff", "xargs git diff", "sudo git diff", "sh -c 'git diff'", "timeout 5 touch x", "nice git diff --output=x",
	"./timeout 5 git diff", "PATH=. timeout 5 git diff", "cd .. && git diff", "git() { :; }; git diff",
	"a='b[$(touch x)]'; git diff -- $((a))", "a='b[$(touch x)]'; [[ a -eq 1 ]]", "a='$(touch x)'; git diff -- ${a@P}", "git diff -- ${PATH:=.}",
	`git diff -- "${a:-'$(touch x)'}"`, "git diff -- \"$\\\n(touch x)\"", "git diff \r# ; touch x", "git diff # \\\ntouch x",
	"a['$(touch x)']=1; git diff", "git diff -- \"$(sh <<E\ntouch x\nE\n)\"", "git diff -- \"`git diff 'a'`\"", "git diff < /dev/fd/3",
	strings.Repeat("nice ", 2*maxWrapping) + "touch x", "exported=x; git diff", "given=--output=x; git diff $given",
	"git diff -- \"$(cat <<'E'\nE)\"; touch x\nE\n)\"", "git diff <<E\nE\\\n\ntouch x\nE", "git diff '", "git diff -- " + strings.Repeat("a", maxLineLength),
}

func TestGrantedCommands(t *testing.T) {
	t.Setenv("exported", "a")
	for _, c := range []struct {
		grants        string
		pass, refused []string
	}{
		{"Bash(git diff *)", []string{
			"git diff", "git diff HEAD~1 -- 'a b'", "git diff 2>&1", "git diff >/dev/null 2>&-", "  'git' \"diff\" # ; touch x", "git diff || true",
			"git diff @{u}..HEAD@{1} src/*.go", "git diff --stat -- *.go $X", "git diff --output-indicator-new=x -S'$(x)'", "git diff \\\n  --stat",
			"git --no-pager diff", "timeout -k 1 5 git diff", "time git diff", "LC_ALL=C GIT_PAGER=cat git diff", "cd . && git diff",
			`for f in a b; do git diff -- "$f"; done`, `git diff "--relative=$X"`, "git diff <<'E'\n$(touch x)\nE",
		}, refusedDiffs},
		{"Bash(git log:*) Bash(head *) Bash(wc -l)", []string{"git log | head -3 | wc -l", "head $(git log) *"}, []string{"git log | wc", "wc -l a", "wc -l $X"}},
		{"Bash(git commit *)", []string{"git commit -m \"$(cat <<'EOF'\nMend it (again)\n\nIt's `so`.\nEOF\n)\""}, []string{`git commit -m "$(cat a)"`}},
		{"Bash(git *)", []string{"git -C a diff $(git merge-base a b)"}, []string{"gitk", "git diff > x"}},
		{"Bash(git * main)", []string{"git log -1 main"}, []string{"git -c a=b log main", "git log --output=x main", "git log next"}},
		{"Bash(git grep *) Bash(rg *)", []string{"git grep -n a --or -e b", "rg --pretty a"}, []string{"git grep -nOx a", "git grep --open=x a", "rg --pre x a"}},
		{"Bash(find *)", []string{"find . -name '*.go' -executable"}, []string{`find . -exec rm {} \;`, "find -- . -delete", "find . -fprint x", "find *"}},
		{"Bash(find * -delete)", []string{"find a -name b -delete"}, []string{"find a -exec b {} + -delete"}},
		{"Bash(sort *) Bash(uniq *)", []string{"sort -rn a | uniq -c"}, []string{"sort -o x", "sort -rox", "sort --out=x", "sort -T -- -o x", "uniq a x", "uniq a*"}},
		{"Bash(sort -o *)", []string{"sort -o x a"}, []string{"sort -o x --compress-program=y"}},
		{"Bash(sed *)", []string{"sed -n 1,5p a", "sed -e 's/a[0-9]/b/g' -e '/^$/d' a"}, []string{"sed -ni p a", "sed 'w x' a", "sed s/a/b/e", "sed -e p -e '1e x'", "sed --expression=wx p"}},
		{"Bash(awk *)", []string{"awk -F: '$2 > 1 {print $1}' a"}, []string{`awk '{print > "x"}'`, `awk 'BEGIN {system("x")}'`, "awk -f a"}},
		{"Bash(printf *) Bash([ *)", []string{`printf '%s' -v "$a"`, `[ -f "$a" ]`, `[ "$a" = "$b" ]`}, []string{"printf -v PATH .", "[ -v 'a[$(x)]' ]", "[ $a ]"}},
		{"Bash(go test *)", []string{"CGO_ENABLED=0 go test -run X ./..."}, []string{"go test -exec x", "go test --toolexec=x", "GOFLAGS=-exec=x go test"}},
		{"Bash(xargs *) Bash(env *) Bash(wc *) Bash(sort *)", []string{"xargs -0 -n 1 wc -l", "env", "env -i wc"}, []string{
			"xargs rm", "xargs sort", "xargs -I wc wc", "xargs -a wc rm", "env -S 'rm x'", "env PATH=. wc", "env - rm",
		}},
		{"Bash(cd a)", []string{"cd .; cd a"}, []string{"cd a; cd ."}},
		{"Bash(sudo find *)", []string{"sudo find . -name a"}, []string{"sudo find . -delete"}},
		{"Bash(sudo apt *) Bash(A=* make)", []string{"sudo apt update", "A=1 make"}, []string{"sudo rm", "make", "A=1 PATH=. make", "A=1 rm make"}},
		{"Bash(./bin/*) Bash(sh tools/*)", []string{"./bin/a b", "sh tools/a"}, []string{"./bin/../a", "./bin/$X", "sh tools/../a"}},
		{`Bash(make && make install > log) Bash(rm \*.o)`, []string{"make && make install > log", "rm *.o"}, []string{"make", "rm a b.o"}},
		{`Bash(${ROOT}/run.sh:*) Bash(sh "$ROOT/a b.sh" *)`, []string{`"${ROOT}/run.sh" $X`, "/plugin/run.sh", "sh '/plugin/a b.sh' 1"}, []string{"ROOT=.; $ROOT/run.sh"}},
		{"Bash", refusedDiffs, nil},
		{"Edit", nil, []string{"true", ": > a"}},
	} {
		policy := Policy{Allow: rules(t, c.grants), Workspace: t.TempDir()}
		for want, lines := range map[bool][]string{true: c.pass, false: c.refused} {
			for _, line := range lines {
				if permits(t, policy, Request{Tool: "Bash", Subject: line, Env: []string{"ROOT=/plugin", "given=a"}}, Scope{}) != want {
					t.Errorf("with %s, %.200q passes: want %v", c.grants, line, want)
				}
			}
		}
	}
}

func TestWithReadingGit(t *testing.T) {
	for line, want := range map[string]bool{
		"git status": true, "git diff HEAD": true, "git branch --show-current": true, "git log --oneline -10": true,
		"git branch -D a": false, "git tag a": false, "git diff --output=a": false, "cat a": false,
	} {
		if permits(t, Policy{}, Request{Tool: "Bash", Subject: line}, Scope{Grants: WithReadingGit(rules(t, "Bash(git commit *)"))}) != want {
			t.Errorf("%s passes: want %v", line, want)
		}
	}
	if permits(t, Policy{}, Request{Tool: "Bash", Subject: "git status"}, Scope{Grants: WithReadingGit(rules(t, "Bash(ls *)"))}) {
		t.Error("git status passes for a skill that grants no git command")
	}
}

func TestInsertedValues(t *testing.T) {
	compiled, _ := script.Compile([]string{"git diff ", ""})
	for value, want := range map[string]bool{"main": true, "a; touch $(x) *": true, "": true, "--output=x": false} {
		if permits(t, Policy{Allow: rules(t, "Bash(git diff *)")}, Request{Tool: "Bash", Subject: compiled, Values: []string{value}}, Scope{}) != want {
			t.Errorf("%q passes: want %v", value, want)
		}
	}
	compiled, _ = script.Compile([]string{"ls; ", ""})
	if permits(t, Policy{Allow: rules(t, "Bash("+compiled+")")}, Request{Tool: "Bash", Subject: compiled, Values: []string{"make"}}, Scope{}) {
		t.Error("a rule for the whole line permits whatever is inserted into it")
	}
}

func TestRedirections(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	scratch := filepath.Join(dir, "runs", "scratch")
	for _, folder := range []string{scratch, filepath.Join(dir, "src"), filepath.Join(dir, ".git")} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range map[string]string{"src/out": outside, "src/top": "..", "src/dangling": "../.git/new", "runs/scratch/top": dir} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	for _, c := range []struct {
		grants, line string
		want         bool
	}{
		{"Edit(src/**)", "ls > src/a", true},
		{"Write", "ls 2>> a", true},
		{"", `ls > "$SCRATCH/a"`, true},
		{"", `ls > "$SCRATCH/top/a"`, false},
		{"Edit(src/**)", "ls > src/../a", false},
		{"Edit(src/**)", "ls > src/top/a", false},
		{"Edit(src/**)", "ls > src/out/../a", false},
		{"Edit(src/**)", "ls > src/$X", false},
		{"Edit(src/**) Bash(cd *)", "cd ..; ls > src/a", false},
		{"Edit(src/**) Bash(pushd *)", "pushd ..; ls > src/a", false},
		{"Edit(src/**)", "ls >& src/a", false},
		{"Edit(a)", "ls > src/out/a", false},
		{"Edit", "ls > git~1/config", false},
		{"Edit", "ls > src/out/a", false},
		{"Edit", "ls > src/dangling", false},
		{"Edit", "ls > .GIT/config", false},
		{"Edit", "ls > runs/a", false},
	} {
		policy := Policy{Allow: rules(t, "Bash(ls) "+c.grants), Workspace: dir, Protected: []string{filepath.Join(dir, "runs")}}
		if permits(t, policy, Request{Tool: "Bash", Subject: c.line, Env: []string{"SCRATCH=" + scratch}}, Scope{Scratch: scratch}) != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
	if permits(t, Policy{Yes: true, Deny: rules(t, "Edit(/a)"), Workspace: dir}, Request{Tool: "Bash", Subject: "ls > src/top/a"}, Scope{}) {
		t.Error("a link leads to a denied file")
	}
}

func TestDeniedCommands(t *testing.T) {
	for _, c := range []struct {
		denials      string
		pass, denied []string
	}{
		{"Bash(rm *)", []string{"echo rm $X", "git rm a", "rmdir a", "find . -name rm", "xargs grep rm", "sh a.sh", "[[ -f a ]] && ls $((1))", `"$D/tool" a`}, []string{
			"rm", "/bin/rm a", `\rm a`, "r''m a", "A=1 rm a", "ls; echo $(rm a)", "sudo -u b env A=1 timeout 5 rm a", "ls | xargs -n1 rm", "command rm a",
			`find . -exec rm {} \;`, "bash -lc 'ls; rm a'", "eval rm a", "f() { rm a; }", "$X a", "/bin/r? a", `sh -c "$X"`, "echo rm a | sh",
			"env -S 'rm a'", "HOME=rm; $HOME a", `HOME=rm sh -c '$HOME a'`, "rm a\n(", "trap 'rm a' EXIT", "bash -o pipefail -c 'rm a'", strings.Repeat("eval ", 1000) + "rm",
			"ls\nrm a\n(", "tcsh -c 'rm a'", "watch -d rm a", `find . -exec ls {} + -okdir rm {} \;`, `find . -name -exec -o -exec rm {} +`,
		}},
		{"Bash(git push *)", []string{"git stash push", "git commit -m push", "git log $X"}, []string{"git -C a push", "git --no-pager push b", "git $X"}},
		{"Bash(git push --force *) Bash(rm -rf *)", []string{"git push a", "rm -r a"}, []string{"git push a --force", "git push --forc", "rm -fr a", "rm -r a -f"}},
		{"Bash(git commit -n *) Bash(* --no-verify*)", []string{"git commit -m \"$(cat <<'E'\nMend it\nE\n)\"", "ls src/*.go"}, []string{
			"git commit \"$(cat <<'E'\n-n\nE\n)\"", "git commit $(cat <<'E'\na -n\nE\n)", "git commit --no-v$X", `git commit "$X"`,
		}},
		{"Bash(curl * | sh) Bash(make clean)", []string{"curl a", "make clean-docs"}, []string{"curl a | sh", " curl a | sh\n", "nice make clean", "make $X clean"}},
		{"Bash(./deploy/*)", []string{"ls", "git diff deploy/a"}, []string{"./deploy/a", "deploy/a b", "cd deploy; ./a", `"$D" a`}},
		{"Read(.env) Edit(go.mod)", []string{"cat go.mod > a", "echo .env"}, []string{"cat a/.env", "wc < .env", "echo > go.mod", "cd a; echo >> go.mod"}},
		{"Read(.env)", nil, []string{"cat .env\n("}},
		{"Edit(go.mod)", nil, []string{"echo > go.mod\n("}},
	} {
		policy := Policy{Allow: rules(t, "Bash"), Yes: true, Deny: rules(t, c.denials), Workspace: t.TempDir()}
		for want, lines := range map[bool][]string{true: c.pass, false: c.denied} {
			for _, line := range lines {
				if permits(t, policy, Request{Tool: "Bash", Subject: line}, Scope{}) != want {
					t.Errorf("against %s, %.200q passes: want %v", c.denials, line, want)
				}
			}
		}
	}
}

func TestSuggestionsAreNarrow(t *testing.T) {
	for line, want := range map[string]string{
		"git diff; touch x":        "Bash(touch x)",
		"git diff > x":             "Edit(./x)",
		"git diff --output=x":      "Bash(git diff --output=x)",
		"git difftool":             "Bash(git difftool *)",
		"go test ./... | tail -5":  "Bash(go test *), Bash(tail *)",
		"gh pr view 1; gh pr view": "Bash(gh pr view *)",
		"A=1 npm run lint":         "Bash(A=1 npm run lint *)",
		"python3 -c 'print(1)'":    "Bash(python3 -c 'print(1)')",
		"rm *.o":                   `Bash(rm \*.o)`,
		"rm -f *.o":                `Bash(rm -f \*.o)`,
		"echo $((1))":              "Bash(echo $((1)))",
		"echo $((1))\nls":          "Bash",
	} {
		err := NewGate(Policy{Allow: rules(t, "Bash(git diff *)")}).Check(t.Context(), Request{Tool: "Bash", Subject: line}, Scope{})
		if refusal, ok := errors.AsType[*Refusal](err); !ok {
			t.Errorf("%s: got %v", line, err)
		} else if got := formatRules(refusal.rules); got != want {
			t.Errorf("%s: suggests %s, want %s", line, got, want)
		}
	}
}
